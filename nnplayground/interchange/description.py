"""What our ONNX files say about themselves, so that they open again as the networks they were.

The weights are not part of it: they are in the graph.
"""

import base64
import json
import zlib
from dataclasses import replace

import numpy as np

from nnplayground.data.specs import Numbers, Scaling
from nnplayground.engine.network import Network
from nnplayground.engine.settings import Settings
from nnplayground.project.nnp import records
from nnplayground.project.nnp.reader import checked_description
from nnplayground.state.checkpoint import Checkpoint

KEY = "nnplayground"  # in the model's metadata


class Description(records.Record):
    architecture: records.ArchitectureRecord
    cut: str | None  # a bit for each parameter, deflated, in Base64
    settings: records.SettingsRecord
    described: records.SchemaRecord | None


def describe(now: Checkpoint) -> str:
    schema, encoder, cut = now.schema, now.encoder, now.network.cut
    if schema.scaling and schema.input.picture:
        schema = replace(schema, scaling=replace(schema.scaling, planar=False))  # the export lists pixels
    elif schema.input.letters:
        if encoder.scales_targets:
            target_centre, target_spread = encoder.target_centre.tolist(), encoder.target_spread.tolist()
            scaling = Scaling(target_centre=tuple(target_centre), target_spread=tuple(target_spread))
            schema = replace(schema, scaling=scaling)
    elif not schema.input.picture:
        arrays = encoder.centre, encoder.spread, encoder.fill, encoder.target_centre, encoder.target_spread
        centre, spread, fill, *targets = (tuple(each.tolist()) for each in arrays)
        scaling = Scaling(
            centre, spread, fill, targets[0], targets[1], tuple(each.name for each in encoder.extras)
        )
        schema = replace(schema, scaling=scaling)
    if schema.input.can_be_plotted:  # there will be no points to paint, and no truth table
        schema = replace(schema, input=Numbers(schema.features, schema.input.standardise))
    description = Description(
        architecture=records.ArchitectureRecord.of(now.network.architecture),
        cut=None if cut is None else base64.b64encode(zlib.compress(np.packbits(cut).tobytes())).decode(),
        settings=records.SettingsRecord.model_validate(now.settings),
        described=records.SchemaRecord.of(replace(schema, example=())) if now.is_described else None,
    )
    return json.dumps(description.model_dump(), separators=(",", ":"))


def described(text: str) -> Checkpoint:
    """The checkpoint of a description, with all its parameters 0."""
    record = Description.model_validate(json.loads(text))
    architecture, cut = record.architecture.build(), None
    if record.cut is not None:
        bits = zlib.decompressobj().decompress(base64.b64decode(record.cut), architecture.size // 8 + 1)
        cut = np.unpackbits(np.frombuffer(bits, np.uint8), count=architecture.size).astype(bool)
    network = Network(architecture, np.zeros(architecture.size, np.float32), cut)
    schema = checked_description(record.described, network) if record.described else None
    return Checkpoint(network, Settings(**dict(record.settings)), described=schema)
