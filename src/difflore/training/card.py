"""The model card that goes into a bundle, written from its manifest."""

from typing import Any

_PURPOSE = {
    "classifier": (
        "Gives the Conventional Commit type and the category of a code change, from its text, its diff or both. "
        "A fine-tuned transformer and a linear model are stacked, then calibrated on the `dev` split."
    ),
    "embedder": (
        "Turns search queries and code changes into vectors. It is a table of word vectors, distilled from the base "
        "model and then tuned so that a subject lands near its change. It ignores word order."
    ),
    "fasttext": "A research baseline for `difflore evaluate`: fastText gives a change's category from its title.",
    "summariser": (
        "A research model for `difflore evaluate`, after Zaidi's summarisation paper. A recurrent decoder writes a "
        "subject while attending to changed code tokens. Nothing checks that the subject is true."
    ),
    "thesis": (
        "A research model for `difflore evaluate`, after Fridh and Stypa (2022). It gives a change's category with a "
        "linear head on a mostly frozen encoder, or with a dense layer over several of those."
    ),
    "titles": (
        "Chooses a pull request's title among its author's own statements: commit subjects and sentences of the "
        "description. Two small networks score the words and then the candidates. It writes no words of its own."
    ),
    "writer": (
        "Drafts a commit subject from a structured account of a diff. "
        "It is a sequence-to-sequence transformer, meant to run behind difflore's checker."
    ),
}
LABELS_OF = {"authors": "authors' prefixes", "given": "given labels", "all": "given labels and authors' prefixes"}
_BY_VALIDATION = (
    "Categories against {labels}, on the fifth of the rows held out for validation. Of a grid, the bundle "
    "holds the point with the lowest loss. These rows chose it and share repositories with training: optimistic."
)
_SCORES = {
    "classifier": (
        "Categories on `dev`, with int8 weights and prefixes stripped. Each repository is scored with a calibration "
        "fitted on the others. `sure` means a confidence of 0.9 or more. Tuning used `dev`, so these are optimistic."
    ),
    "embedder": (
        "How authors' titles from `dev` rank their own change, its title hidden, among up to 128 of its repository. "
        "Taken before quantisation and without the lexical half of search; `difflore evaluate` scores the whole."
    ),
    "fasttext": _BY_VALIDATION,
    "summariser": (
        "Overlap with the authors' subjects on the sample of `dev` that chose the epoch: the paper's validation "
        "figures. On so few changes, one language's BLEU-4 is noisy."
    ),
    "thesis": f"{_BY_VALIDATION} A stack is scored on the rows that all its members have.",
    "titles": (
        "ROUGE-L against the authors' titles on `dev`, by what the pull request has, beside the first commit's subject "
        "and the best candidate. The design was chosen on `dev`, so these are optimistic."
    ),
    "writer": (
        "Overlap with the authors' subjects on a sample of `dev`, with int8 weights, the checker and the ranker. "
        "Overlap does not show whether a subject is true: `docs/writer.md` has judged figures."
    ),
}


def write_card(manifest: dict[str, Any]) -> str:
    task, base, scores = manifest["task"], manifest.get("base"), manifest["scores"]
    examples = ", ".join(f"{count:,} `{name}`" for name, count in manifest["examples"].items())
    lines = [
        f"# difflore {task}",
        "",
        f"{_PURPOSE[task]} It knows English only.",
        "",
        f"- Base model: {base['name']} ({base['licence']})." if base else "- No base model: fitted from scratch.",
        f"- Examples: {examples}. {manifest['note']}".rstrip(),
        f"- Input version {manifest['input_version']}. `bundle.json` has checksums of the weights and data lists.",
        "",
        "## Scores",
        "",
    ]
    if scores:
        columns = list(next(iter(scores.values())))
        rows = [["", *(name.replace("_", " ") for name in columns)], ["---"] * (len(columns) + 1)]
        rows += [
            [name, *("n/a" if each[c] is None else str(each[c]) for c in columns)] for name, each in scores.items()
        ]
        method = _SCORES[task].format(labels=LABELS_OF[manifest.get("source", "authors")])
        lines += [method, "", *(f"| {' | '.join(row)} |" for row in rows)]
    else:
        lines.append("The data had no `dev` split, so this model was not scored.")
    return "\n".join([*lines, "", "## Recipe", "", "```toml", manifest["recipe"].strip(), "```", ""])
