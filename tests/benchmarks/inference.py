"""How often inference with no LLM agrees with the model-labelled, held-out sets."""

import json
from pathlib import Path
from statistics import mean

from vault_memory.config.settings import EmbeddingSettings
from vault_memory.index.embedder import load_embedder
from vault_memory.memory.inference.entities import entities_in
from vault_memory.memory.inference.intent import intent_of
from vault_memory.memory.inference.kinds import infer

LABELLED = Path(__file__).parent.parent / "memory" / "labelled"


def examples(name):
    return json.loads((LABELLED / f"{name}.json").read_bytes())["examples"]


def kind_scores(embedder):
    pairs = [(label.split("/"), infer(text, embedder)) for label, texts in examples("kinds").items() for text in texts]
    return {
        "kind": mean(found.kind == kind for (kind, _), found in pairs),
        "kind and subtype": mean([found.kind, found.subtype] == label for label, found in pairs),
    }


def entity_scores():
    pairs = [(set(wanted), set(entities_in(text))) for text, wanted in examples("entities").items()]
    right = sum(len(wanted & found) for wanted, found in pairs)
    return {
        "entity precision": right / sum(len(found) for _, found in pairs),
        "entity recall": right / sum(len(wanted) for wanted, _ in pairs),
    }


def intent_scores():
    return {"intent": mean(intent_of(text) == label for label, texts in examples("intents").items() for text in texts)}


def main():
    rules = kind_scores(None) | entity_scores() | intent_scores()
    embedded = kind_scores(load_embedder(EmbeddingSettings(), lambda done, total: None))
    print(f"{'':20}{'rules':>8}{'with the embedder':>20}")
    for name, value in rules.items():
        print(f"{name:20}{value:8.3f}" + (f"{embedded[name]:20.3f}" if name in embedded else ""))
