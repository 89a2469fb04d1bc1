"""Networks that give moves: MLPs in the kernel, any torch module, ONNX files and SB3 models."""
