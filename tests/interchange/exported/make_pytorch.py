"""Tiny PyTorch models. As a script, it writes them as ONNX text by the newer exporter, which is slow."""

import tempfile
import warnings
from pathlib import Path

import numpy as np
import onnx
import torch


def torch_models():
    nn, functional = torch.nn, torch.nn.functional

    class Function(nn.Module):
        def __init__(self, function, *parts):
            super().__init__()
            self.function, self.parts = function, nn.ModuleList(parts)

        def forward(self, x):
            return self.function(x, *self.parts)

    def net(*steps):
        return nn.Sequential(*(each if isinstance(each, nn.Module) else Function(each) for each in steps))

    def conv(*sizes, **options):
        return nn.Conv2d(*sizes, **options)

    mean = torch.tensor([0.4, 0.5, 0.6]).view(1, 3, 1, 1)
    return {
        "recipe": (
            (1, 12, 12),
            net(
                conv(1, 2, 3),
                nn.ReLU(),
                conv(2, 3, 3),
                nn.MaxPool2d(2),
                nn.ReLU(),
                nn.Dropout(),
                lambda x: x.view(x.size(0), -1),
                nn.Linear(48, 5),
                nn.ReLU(),
                nn.Linear(5, 4),
                nn.LogSoftmax(1),
            ),
        ),
        "colour": (
            (3, 9, 9),
            net(
                lambda x: (x - mean) / 0.25,
                conv(3, 4, 3, padding=1, bias=False),
                nn.BatchNorm2d(4),
                nn.LeakyReLU(0.2),
                Function(
                    lambda x, inner: functional.relu(x + inner(x)),
                    net(conv(4, 4, 3, padding=1), nn.ReLU(), conv(4, 4, 3, padding=1)),
                ),
                nn.BatchNorm2d(4),
                nn.MaxPool2d(2, ceil_mode=True),
                conv(4, 4, 3, padding=2, dilation=2, groups=2),
                nn.AvgPool2d(2, 1, 1),
                nn.Tanh(),
                conv(4, 3, 1),
                nn.AdaptiveAvgPool2d(1),
                nn.Flatten(),
            ),
        ),
        "table": (
            (5,),
            net(
                nn.Linear(5, 6),
                nn.BatchNorm1d(6),
                nn.GELU(),
                nn.BatchNorm1d(6),
                nn.Linear(6, 6),
                nn.LayerNorm(6),
                nn.GELU("tanh"),
                Function(lambda x, inner: x + inner(x), net(nn.Linear(6, 6), nn.Sigmoid())),
                nn.Linear(6, 1),
                lambda x: x.squeeze(1),
            ),
        ),
        "flat": (
            (64,),
            net(
                lambda x: x.view(-1, 1, 8, 8),
                conv(1, 2, 2, padding="same"),
                nn.PReLU(),
                nn.MaxPool2d(3, 1, 1),
                lambda x: x.mean((2, 3)),
                nn.Linear(2, 1),
                nn.Sigmoid(),
            ),
        ),
    }


def exported(name, path, batch=1, dtype="float32", **options):
    torch.manual_seed(0)
    shape, module = torch_models()[name]
    for key, each in module.state_dict().items():
        if "running" in key or (each.ndim == 1 and len(each) > 1):
            each.uniform_(0.5 if "var" in key else -1, 1.5)
    module = module.to(getattr(torch, dtype)).eval()
    rows = np.random.default_rng(0).normal(size=(batch, *shape)).astype(dtype)
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        torch.onnx.export(
            module, (torch.from_numpy(rows),), path, input_names=["x"], verbose=False, **options
        )
        return rows, module(torch.from_numpy(rows)).numpy(), sum(each.numel() for each in module.parameters())


if __name__ == "__main__":
    for name in torch_models():
        with tempfile.TemporaryDirectory() as folder:
            size = {"batch": 2} if name != "recipe" else {"batch": 2, "dynamic_shapes": [{0: "batch"}]}
            exported(name, f"{folder}/model.onnx", dynamo=True, **size)
            model = onnx.load(f"{folder}/model.onnx")
        Path(__file__).with_name(f"pytorch-{name}.onnxtxt").write_text(onnx.printer.to_text(model))
