"""Fitting the ranker of pull request titles."""

import json
import random
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from math import log
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier, MLPRegressor

from difflore.change import Change, split_message
from difflore.errors import DiffloreError
from difflore.files import write_text
from difflore.models.title_input import INPUT_VERSION, Candidate, Statement, terms, word_features
from difflore.models.title_ranker import WEIGHTS, Network, TitleRanker, WordModel
from difflore.progress import Report
from difflore.tasks.describing.candidates import candidates_of
from difflore.tasks.describing.statements import standing, statements_of
from difflore.tasks.titles import clean_title
from difflore.training.corpus import Clone
from difflore.training.mining.origins import read_clones
from difflore.training.recipe import TitlesRecipe
from difflore.training.scoring.titles import rouge_l
from difflore.training.titles.pulls import titled_pulls

# The most that one repository gives of each kind, so that no team's habits dominate.
_QUOTAS = {"commits and description": 400, "commits": 60, "description": 40}
_PRIOR_REPOSITORIES = 15
_PRIOR_STRENGTH = 20


@dataclass(frozen=True, slots=True)
class _Example:
    """`covered` says that the text holds four fifths of the title's words, so that a good candidate may exist."""

    repo: str
    kind: str
    title: str
    first_subject: str
    covered: bool
    statements: list[Statement]
    candidates: list[Candidate]

    @property
    def weight(self) -> float:
        return (1 + self.covered) * (1 + (self.kind == "commits and description"))


def train_titles(recipe: TitlesRecipe, clones: Path, folder: Path, report: Report) -> dict[str, Any]:
    """Fit on the `train` repositories, score on the `dev` ones, write the weights and return their manifest."""
    splits: dict[str, list[_Example]] = {"train": [], "dev": []}
    for clone in read_clones(recipe.data.repositories, clones):
        if clone.split in splits:
            report(f"reading the pull requests of {clone.name}")
            splits[clone.split] += _examples(clone, recipe.seed)
    if not (train := splits["train"]):
        raise DiffloreError("the train repositories hold no pull request to learn from")
    report(f"fitting on {len(train):,} pull requests")
    with warnings.catch_warnings(category=ConvergenceWarning, action="ignore"):  # the passes are few on purpose
        words = _fit_words(train, recipe.seed)
        ranker = TitleRanker(words, _fit_titles(train, words, recipe.seed))
    write_text(folder / WEIGHTS, json.dumps(asdict(ranker), separators=(",", ":")) + "\n")
    return {
        "input_version": INPUT_VERSION,
        "settings": {"quotas": _QUOTAS},
        "examples": Counter(each.kind for each in train),
        "scores": _scores(splits["dev"], ranker),
    }


def _examples(clone: Clone, seed: int) -> Iterator[_Example]:
    pulls = list(titled_pulls(clone))
    random.Random(seed).shuffle(pulls)
    taken: Counter[str] = Counter()
    for example in filter(None, (_example(clone.name, pull) for pull in pulls)):
        taken[example.kind] += 1
        if taken[example.kind] <= _QUOTAS[example.kind]:
            yield example


def _example(repo: str, pull: Change) -> _Example | None:
    """Return None where the title is a copy: forges offer the first subject, and authors leave it, good or not."""
    title = clean_title(pull.title)
    wanted, said = terms(title), terms(" ".join([pull.body, *pull.commits]))
    if " ".join(wanted) in " ".join(said):
        return None
    statements = statements_of(pull.body, standing(pull.commits))
    if not (candidates := candidates_of(statements)):
        return None
    described = any(each.source == "description" for each in statements)
    kind = " and ".join(["commits"] * bool(pull.commits) + ["description"] * described)
    first = clean_title(split_message(pull.commits[0])[0]) if pull.commits else ""
    covered = len(set(wanted) - set(said)) <= len(wanted) / 5
    return _Example(repo, kind, title, first, covered, statements, candidates)


def _priors(examples: Iterable[_Example]) -> dict[str, float]:
    """The log odds, against the average term's, that a term in the text is in the title too. Common terms only."""
    seen: Counter[str] = Counter()
    titled: Counter[str] = Counter()
    repos = defaultdict(set)
    for example in examples:
        used = {term for each in example.statements for term in terms(each.text)}
        seen.update(used)
        titled.update(used.intersection(terms(example.title)))
        for term in used:
            repos[term].add(example.repo)
    base = (titled.total() + 1) / (seen.total() + 2)
    common = sorted(term for term in seen if len(repos[term]) >= _PRIOR_REPOSITORIES)
    shares = {term: (titled[term] + _PRIOR_STRENGTH * base) / (seen[term] + _PRIOR_STRENGTH) for term in common}
    return {term: round(log(share / (1 - share) * (1 - base) / base), 2) for term, share in shares.items()}


def _fit_words(examples: Sequence[_Example], seed: int) -> WordModel:
    priors = _priors(examples)
    rows, truths, weights = [], [], []
    for example in examples:
        features = word_features(example.candidates, example.statements, priors)
        rows += [np.array(list(features.values()), np.float32)] * bool(features)
        truths += [term in terms(example.title) for term in features]
        weights += [example.weight] * len(features)
    model = MLPClassifier(
        (24,), batch_size=min(512, len(truths)), learning_rate_init=0.003, max_iter=15, random_state=seed
    )
    return WordModel(priors, _network(model.fit(np.vstack(rows), truths, sample_weight=weights)))


def _fit_titles(examples: Sequence[_Example], words: WordModel, seed: int) -> Network:
    """Learn by how much a candidate's ROUGE-L beats the mean of its rivals'."""
    rows, gains, weights = [], [], []
    for example in examples:
        scores = np.array([rouge_l(each.text, example.title) / 100 for each in example.candidates])
        rows.append(np.array(words.features(example.candidates, example.statements), np.float32))
        gains += (scores - scores.mean()).tolist()
        weights += [example.weight / len(scores) ** 0.5] * len(scores)
    model = MLPRegressor(
        hidden_layer_sizes=(32,),
        batch_size=min(512, len(gains)),
        alpha=0.003,
        max_iter=60,
        tol=0,
        random_state=seed,
    )
    return _network(model.fit(np.vstack(rows), gains, sample_weight=weights))


def _network(model: Any) -> Network:
    hidden, output, hidden_bias, output_bias = (
        each.astype(float).round(4) for each in (*model.coefs_, *model.intercepts_)
    )
    return Network(hidden.tolist(), hidden_bias.tolist(), output[:, 0].tolist(), output_bias.item())


def _scores(examples: Sequence[_Example], ranker: TitleRanker) -> dict[str, dict[str, float]]:
    """ROUGE-L by kind of pull request, beside the first subject's and the best candidate's."""
    scores = {}
    for kind in _QUOTAS:
        if rows := [each for each in examples if each.kind == kind]:
            systems = {
                "first_commit": [rouge_l(each.first_subject, each.title) for each in rows],
                "ranker": [rouge_l(ranker.best(each.candidates, each.statements).text, each.title) for each in rows],
                "best_candidate": [max(rouge_l(one.text, each.title) for one in each.candidates) for each in rows],
            }
            scores[kind] = {"rows": len(rows)} | {name: round(fmean(each), 1) for name, each in systems.items()}
    return scores
