"""Fitting the weights that choose among checked subjects, on blind grades of earlier drafts."""

from collections import defaultdict
from collections.abc import Iterator

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from difflore.diffs.account import account_of
from difflore.errors import DiffloreError
from difflore.models.writer import Writer
from difflore.sources.tables import read_rows
from difflore.tasks.writing.checker import Checker
from difflore.tasks.writing.plain import plain_subjects
from difflore.tasks.writing.ranker import GRADES, Evidence
from difflore.training import dataset
from difflore.training.corpus import commit_id
from difflore.training.run import Run

_MIN_COUNT = 5


def graded_features(run: Run, writer: Writer) -> Iterator[tuple[str, dict[str, float], int]]:
    """Yield the commit, features and grade of each graded subject that could reach the ranker."""
    grades: dict[str, dict[str, int]] = defaultdict(dict)
    for row in (row for path in run.recipe.data.grades for row in read_rows(path)):
        if (grade := row.required("grade").lower()) not in GRADES:
            raise row.error(f"grade '{grade}' is none of {', '.join(GRADES)}")
        grades[commit_id(row)][row.required("subject")] = GRADES.index(grade)
    for example in dataset.read_examples(run.data, grades.keys() - run.excluded):
        account, graded = account_of(example.change.files), grades[example.change.id]
        if example.split != "train" or not account.entries:
            continue
        plain, checker = list(plain_subjects(account)), Checker(account, writer.general_words)
        evidence = Evidence(account, plain)
        for proposal in writer.score(account.text, [s for s in graded if s in plain or not checker.objection(s)]):
            yield example.change.id, evidence.features(proposal), graded[proposal.text]


def fit_ranking(rows: list[tuple[str, dict[str, float], int]]) -> dict[str, list[float]]:
    """Return, for each feature, its weight for each grade."""
    if len({grade for _, _, grade in rows}) < len(GRADES):
        raise DiffloreError(f"the recipe's grades must include each of {', '.join(GRADES)} for mined commits")
    vectorizer = DictVectorizer()
    matrix = vectorizer.fit_transform(features for _, features, _ in rows)
    common = (matrix != 0).sum(axis=0).A1 >= _MIN_COUNT
    model = LogisticRegression(C=0.7, fit_intercept=False, max_iter=1000)
    model.fit(matrix[:, common], [grade for _, _, grade in rows])
    return dict(zip(vectorizer.get_feature_names_out()[common], model.coef_.T.round(3).tolist(), strict=True))
