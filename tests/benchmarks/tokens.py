"""The estimate of tokens beside three real tokenizers. Run as a module, it writes the estimate's vocabulary anew."""

import json
import random
from collections import defaultdict
from functools import cache
from pathlib import Path

from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from vault_memory.memory.tokens import VOCABULARY, count_tokens

_GPT2, _SMOLLM2, _XLMR = "openai-community/gpt2", "HuggingFaceTB/SmolLM2-135M-Instruct", "FacebookAI/xlm-roberta-base"
_BUDGETS, _LINES, _SETS, _FOLDERS, _MISSES = (100, 500, 2000), 2000, 200, 8, 20


def _file(model):
    return hf_hub_download(model, "tokenizer.json")


@cache
def _tokenizers():
    return [Tokenizer.from_file(_file(model)).compile() for model in (_GPT2, _SMOLLM2, _XLMR)]


def _real(text):
    return [len(tokenizer.encode(text, add_special_tokens=False).ids) for tokenizer in _tokenizers()]


def _filled(lines, estimates, budget, pick):
    """Random lines whose estimates come as near to the budget as a few tries allow."""
    taken, misses = [], 0
    for line in pick.sample(lines, len(lines)):
        if estimates[line] <= budget:
            taken.append(line)
            budget -= estimates[line]
        elif (misses := misses + 1) == _MISSES:
            break
    return taken


def _figures(lines, pick):
    """The ratios to the highest count and to GPT-2's, and for each budget the share of sets that overflow it."""
    estimates, real = {line: count_tokens(line) for line in lines}, {line: _real(line) for line in lines}

    def overflows(budget):
        taken = _filled(lines, estimates, budget, pick)
        apart = map(sum, zip(*(real[line] for line in taken), strict=True))
        return max(*apart, *_real("\n".join(taken))) > budget

    total = sum(estimates[line] for line in lines)
    ratios = [total / sum(max(real[line]) for line in lines), total / sum(real[line][0] for line in lines)]
    return ratios, [sum(overflows(budget) for _ in range(_SETS)) / _SETS for budget in _BUDGETS]


def measure_tokens(notes, seed):
    """Prints the figures for a sample of the notes' lines, by top folder if there are few of those."""
    pick, folders = random.Random(seed), defaultdict(list)
    for path, data in sorted(notes.items()):
        parts = Path(path).parts
        lines = data.decode(errors="replace").splitlines()
        folders[parts[0] if len(parts) > 1 else "/"] += filter(str.strip, lines)
    if len(folders) > _FOLDERS:
        folders = {"all": [line for lines in folders.values() for line in lines]}
    print(f"{'':28}{'lines':>7}{'to highest':>12}{'to GPT-2':>12}" + "".join(f"{f'over {n}':>12}" for n in _BUDGETS))
    for name, lines in folders.items():
        if sample := pick.sample(lines, min(len(lines), _LINES)):
            ratios, shares = _figures(sample, pick)
            cells = [f"{ratio:12.3f}" for ratio in ratios] + [f"{share:12.1%}" for share in shares]
            print(f"{name[:27]:28}{len(sample):7}" + "".join(cells))


def _vocabulary(model):
    return json.loads(Path(_file(model)).read_bytes())["model"]["vocab"]


def _byte_level_tokens(model):
    """These vocabularies write a printable byte as itself and the others as the characters from 256 on."""
    printable = [*range(33, 127), *range(161, 173), *range(174, 256)]
    others = (byte for byte in range(256) if byte not in printable)
    byte_of = {byte: byte for byte in printable} | dict(enumerate(others, 256))
    return {token.translate(byte_of).encode("latin-1").decode(errors="replace") for token in _vocabulary(model)}


def _packed(tokens):
    lines, before = [], ""
    for token in sorted(token for token in tokens if token.isprintable() and token.strip() and "\ufffd" not in token):
        same = max(size for size in range(10) if before[:size] == token[:size])
        lines.append(f"{same}{token[same:]}\n")
        before = token
    return "".join(lines)


def write_vocabulary():
    byte_level = _byte_level_tokens(_GPT2) & _byte_level_tokens(_SMOLLM2)
    shared = byte_level & {token.replace("▁", " ") for token, _ in _vocabulary(_XLMR)}
    signs = {token for token in byte_level - shared if not any(map(str.isalnum, token))}
    VOCABULARY.write_text(f"{_packed(shared)}\n{_packed(signs)}", encoding="utf-8", newline="\n")


if __name__ == "__main__":
    write_vocabulary()
