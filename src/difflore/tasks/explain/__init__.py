"""Why the models answered as they did: `explain_label` for the classifier and `explain_draft` for the writer."""

from difflore.tasks.explain.attention import HeatMap, Word, explain_draft
from difflore.tasks.explain.lines import Line
from difflore.tasks.explain.occlusion import Evidence, Explanation, explain_label

__all__ = ["Evidence", "Explanation", "HeatMap", "Line", "Word", "explain_draft", "explain_label"]
