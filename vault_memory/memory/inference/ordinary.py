"""Ordinary words that stand where a name might: "the new table", "a web service", "Legal said"."""

from vault_memory.index.english import FUNCTION_WORDS


def words(*lines: str) -> frozenset[str]:
    return frozenset(word for line in lines for word in line.split())


NOT_NAMES = FUNCTION_WORDS | words(
    "every one two three either another never without onto per via across below above still now always first last",
    "next previous following new old big large small huge little whole entire single separate different given current",
    "existing stale empty wrong right correct temporary temp shared common local remote internal external public",
    "private default base parent child main top good bad simple full several multiple few may",
    "add create drop alter delete remove rename update use make run start stop restart check call write read",
)
NOT_TABLES = NOT_NAMES | words(
    "hash lookup routing truth pivot html markdown data database db sql join round dinner kitchen coffee periodic",
    "symbol page summary comparison dataview supports adds creates makes renders shows uses generates converts allows",
)
NOT_SERVICES = NOT_NAMES | words(
    "web micro cloud customer self managed hosted party third-party backend background rest paid free online upstream",
    "downstream system cross inter multi streaming hosting",
)
NOT_PEOPLE = NOT_NAMES | words(
    "monday tuesday wednesday thursday friday saturday sunday today yesterday user users team legal support sales",
    "design product security finance marketing customer client everyone nobody people management docs error agent",
    "property param override media import deprecated dataclass staticmethod classmethod latest channel return returns",
    "mention mentions test claude google",
)
NOT_TICKETS = words(
    "UTF SHA ISO RFC CVE AES RSA GPT TLS HTTP COVID PEP GPL AGPL LGPL BSD MPL CC BY SA ES UTC GMT IEEE CRC MD SOC",
    "FIPS USB BASE TOP",
)
