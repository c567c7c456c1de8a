"""People's own labels: the store, the work queue, agreement, export and import.

Nothing is imported here, because `corrections` is on the path of every `difflore label`.
"""
