"""The systems of Fridh and Stypa, "Classification of Pull Requests using Transformers" (Lund University, 2022)."""
