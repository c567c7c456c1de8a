"""Model bundles, their input builders and inference. Nothing here imports PyTorch."""
