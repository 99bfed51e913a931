"""Reading an ONNX model as an ordinary network. Start with `importer.py`."""
