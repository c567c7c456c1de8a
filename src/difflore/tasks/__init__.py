"""The public library: one module a job."""
