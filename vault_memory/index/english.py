"""What ranking needs to know of English beyond stemming."""

from vault_memory.index.analysis import terms_of

FUNCTION_WORDS = frozenset(
    """a about after all also am an and any anyone anything are as at be because been before being between both but by
    can could d did didn do does doesn doing don during each for from had has have having he her here hers herself him
    himself his how i if in into is isn it its itself just ll m many me might more most much must my myself no nor not
    of off on once only or other our ours out over own re s same shall she should so some someone something such t than
    that the their theirs them themselves then there these they this those through to too under until up upon us ve
    very was wasn we were what when where whether which while who whom whose why will with would you your yours
    arent cant couldnt didnt doesnt dont hasnt havent im isnt ive shouldnt thats wasnt whats wont wouldnt
    """.split()  # noqa: SIM905
)
"""Function words give a question its shape, and say little about its subject."""

_IRREGULAR = """
    arise arose arisen, awake awoke awoken, beat beaten, become became, begin began begun, bend bent, bite bitten,
    bleed bled, blow blew blown, break broke broken, breed bred, bring brought, build built, burn burnt, buy bought,
    catch caught, choose chose chosen, come came, deal dealt, dig dug, draw drew drawn, dream dreamt, drink drank drunk,
    drive drove driven, eat ate eaten, fall fell fallen, feed fed, feel felt, fight fought, find found, flee fled,
    fly flew flown, forbid forbade forbidden, forget forgot forgotten, forgive forgave forgiven, freeze froze frozen,
    get got gotten, give gave given, go goes went gone, grow grew grown, hang hung, hear heard, hide hid hidden,
    hold held, keep kept, know knew known, lay laid, lead led, learn learnt, leave left, lend lent, lose lost,
    make made, mean meant, meet met, overcome overcame, pay paid, rebuild rebuilt, rewrite rewrote rewritten,
    ride rode ridden, ring rang rung, rise risen, run ran, say said, see saw seen, seek sought, sell sold, send sent,
    shake shook shaken, shine shone, shoot shot, show shown, shrink shrank shrunk, sing sang sung, sink sank sunk,
    sit sat, sleep slept, slide slid, speak spoke spoken, spend spent, spin spun, stand stood, steal stole stolen,
    stick stuck, strike struck, swear swore sworn, sweep swept, swim swam swum, swing swung, take took taken,
    teach taught, tear tore torn, tell told, think thought, throw threw thrown, understand understood,
    undertake undertook undertaken, wake woke woken, wear wore worn, weave wove woven, win won,
    withdraw withdrew withdrawn, write wrote written,
    child children, man men, woman women, person people, foot feet, tooth teeth, mouse mice, goose geese, wife wives,
    knife knives, half halves, shelf shelves, wolf wolves, analysis analyses, crisis crises, thesis theses,
    hypothesis hypotheses, criterion criteria, phenomenon phenomena, index indices, matrix matrices, vertex vertices,
    appendix appendices, radius radii, formula formulae, spectrum spectra, maximum maxima, minimum minima
"""

RELATED_TERMS = {term: family for family in map(terms_of, _IRREGULAR.split(",")) for term in family}
"""The terms of an irregular word's forms, which no stemmer joins."""
