"""Writes the tiny Keras models beside this file, as ONNX text. It needs tensorflow and tf2onnx."""

import tempfile
from pathlib import Path

import keras
import numpy as np
import onnx
import tensorflow as tf
import tf2onnx
from keras import layers


def chain(shape, *steps):
    return keras.Sequential([keras.Input(shape), *steps])


def residual():
    x = keras.Input((8, 8, 3))
    a = layers.Conv2D(2, 3, padding="same", activation="relu")(layers.Rescaling([0.5, 1, 2], [1, -2, 3])(x))
    b = layers.BatchNormalization()(layers.Conv2D(2, 3, padding="same", use_bias=False)(a))
    pooled = layers.GlobalAveragePooling2D()(layers.ReLU()(layers.Add()([a, b])))
    return keras.Model(x, layers.Dense(3)(pooled))


def models():
    yield (
        "recipe",
        chain(
            (12, 12, 1),
            layers.Conv2D(2, 3, activation="relu"),
            layers.MaxPooling2D(),
            layers.Conv2D(3, 2, activation="relu"),
            layers.MaxPooling2D(),
            layers.Flatten(),
            layers.Dropout(0.5),
            layers.Dense(4, activation="softmax"),
        ),
    )
    yield (
        "same",
        chain(
            (10, 10),
            layers.Rescaling(1 / 255),
            layers.Reshape((10, 10, 1)),
            layers.Conv2D(2, 3, strides=2, padding="same", activation="relu"),
            layers.BatchNormalization(),
            layers.Conv2D(2, 2, padding="same"),
            layers.LeakyReLU(),
            layers.MaxPooling2D(padding="same"),
            layers.ZeroPadding2D(1),
            layers.SeparableConv2D(2, 2, activation="tanh"),
            layers.AveragePooling2D(2),
            layers.GlobalMaxPooling2D(),
            layers.Dense(1, activation="sigmoid"),
        ),
    )
    yield (
        "table",
        chain(
            (3,),
            layers.Rescaling([0.5, 0.25, 10], [-5, 1, -5]),
            layers.Dense(3, activation="gelu"),
            layers.BatchNormalization(),
            layers.Dense(3, activation=lambda z: keras.activations.gelu(z, approximate=True)),
            layers.Dense(3, activation="leaky_relu"),
            layers.Dense(2),
        ),
    )
    yield "residual", residual()


def main():
    keras.utils.set_random_seed(0)
    rng = np.random.default_rng(0)
    for name, model in models():
        for weight in model.weights:  # short numbers keep the text small
            low = 0.5 if "variance" in weight.name else -1
            weight.assign(rng.uniform(low, 1, weight.shape).round(2))
        model(np.zeros((1, *model.input_shape[1:]), np.float32))
        with tempfile.TemporaryDirectory() as folder:
            model.export(f"{folder}/model.onnx", format="onnx")
            exported = {"keras": onnx.load(f"{folder}/model.onnx")}
        if name in ("recipe", "residual"):
            signature = [tf.TensorSpec(model.input_shape)]
            exported["tf2onnx"] = tf2onnx.convert.from_function(tf.function(model), signature, opset=9)[0]
        for exporter, proto in exported.items():
            Path(__file__).with_name(f"{exporter}-{name}.onnxtxt").write_text(onnx.printer.to_text(proto))


if __name__ == "__main__":
    main()
