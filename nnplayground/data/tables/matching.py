"""Finding a schema's columns in a new file: by name, or without a header by position."""

from collections.abc import Sequence
from dataclasses import replace

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import ngettext, tr
from nnplayground.data import specs
from nnplayground.data.images.pixel_names import are_whole_picture, check_picture_size, named_pixels
from nnplayground.data.sequences import look_like_sequences
from nnplayground.data.specs import Feature, LetterSequence, Schema
from nnplayground.data.tables.cells import fold, name_key
from nnplayground.data.tables.encode import UNKNOWN, category_codes
from nnplayground.data.tables.images import find_image_columns
from nnplayground.data.tables.names import TARGET_NAMES, default_name, is_class_name
from nnplayground.data.tables.source import listed
from nnplayground.data.tables.table import Table


def match_columns(table: Table, schema: Schema) -> tuple[Sequence[int], Sequence[int]]:
    """The places of the features, and those of the targets if the file has them."""
    if holds_images_for(table, schema):
        return _image_places(table, schema)
    if schema.input.sequence:
        return _sequence_places(table, schema)
    if table.is_fasta:
        raise PlaygroundError(tr("The file holds sequences, but the network does not read sequences."))
    return _by_name(table, schema) if table.has_header else _by_position(table, schema)


def begins_with_sequence(table: Table, spec: LetterSequence) -> bool:
    """Whether what was taken for a header is a row of data."""
    if not table.has_header or table.declaration or _find(table, [spec.name]) != [None]:
        return False
    return any(set(name) <= set(spec.alphabet) and len(name) > 3 for name in table.names)


def _sequence_places(table: Table, schema: Schema) -> tuple[list[int], list[int]]:
    """The places of the sequence and its targets. The only column of sequences may have any name."""
    spec = schema.sequence
    if table.is_fasta:
        return [1], [2] if schema.classes and table.columns[2].present else []
    if len(table.columns) == 1 and not table.columns[0].is_numeric:
        return [0], []
    found = [at for at, column in enumerate(table.columns) if look_like_sequences(column.cells(100))]
    is_renamed = table.has_header and _find(table, [spec.name]) == [None] and len(found) == 1
    feature = Feature(table.names[found[0]] if is_renamed else spec.name, position=spec.position)
    as_table = replace(schema, input=specs.Table((feature,)))
    if not table.has_header:
        if len(found) == 1 and len(table.columns) == 2 and len(schema.targets) == 1:
            return found, [1 - found[0]]
        return _by_position(table, as_table)
    places, targets = _by_name(table, as_table)
    named = [at for at, name in enumerate(table.names) if name_key(name) in TARGET_NAMES]
    return places, targets or named[:1] * (len(schema.targets) == 1)


def holds_images_for(table: Table, schema: Schema) -> bool:
    """Whether the rows are to be read as square grey pictures, of whatever size."""
    if (picture := schema.input.picture) is None or (picture.can_be_drawn and not schema.scaling):
        return picture is not None
    return picture.height == picture.width and find_image_columns(table) is not None


def _find(table: Table, names: Sequence[str]) -> list[int | None]:
    """The column for each name. Spaces and punctuation count only where they tell columns apart."""
    exact = {fold(name): at for at, name in enumerate(table.names)}
    taken = {exact.get(fold(name)) for name in names}
    loose = {name_key(name): at for at, name in enumerate(table.names) if at not in taken}
    return [exact[fold(name)] if fold(name) in exact else loose.pop(name_key(name), None) for name in names]


def _by_name(table: Table, schema: Schema) -> tuple[list[int], list[int]]:
    features = schema.features
    found = _find(table, [*(feature.name for feature in features), *schema.targets])
    places = [at for at in found[: len(features)] if at is not None]
    targets = [at for at in found[len(features) :] if at is not None]
    built_in = schema.source_columns is None
    if len(places) == len(features):
        check_picture_size(table.names, places, schema)
        if not targets and built_in and len(schema.targets) == 1:  # nobody can know what it calls its target
            others = [at for at in range(len(table.columns)) if at not in places]
            named = [at for at in others if name_key(table.names[at]) in TARGET_NAMES]
            return places, named[:1] or (others if len(others) == 1 else [])
        return places, targets if len(targets) == len(schema.targets) else []
    if table.declared_target == 0 and not places and len(table.columns) == len(features) + 1:  # LIBSVM
        return list(range(1, len(table.columns))), [0] if len(schema.targets) == 1 else []
    unnamed = all(f.position is not None and f.name == default_name(f.position) for f in features)
    if unnamed or (built_in and (schema.scaling or not places) and not schema.input.has_named_columns):
        return _by_position(table, schema)
    absent = [feature.name for feature, at in zip(features, found, strict=False) if at is None]
    message = tr("The file has no column {columns}, which the network needs.")
    raise PlaygroundError(message.format(columns=listed(absent)))


def _by_position(table: Table, schema: Schema) -> tuple[list[int], list[int]]:
    count, inputs = len(table.columns), len(schema.features)
    positions = [at if f.position is None else f.position for at, f in enumerate(schema.features)]
    targets = schema.target_positions or range(inputs, inputs + len(schema.targets))
    everything = list(range(schema.source_columns or inputs + len(targets)))
    layouts = [
        everything,
        [at for at in everything if at not in targets],
        sorted([*positions, *targets]),
        sorted(positions),
    ]
    fitting = [layout for layout in layouts if len(layout) == count]
    if (
        not fitting and schema.scaling and count == inputs + 1
    ):  # classes, which the imported file did not name
        return positions, []
    if not fitting:
        message = ngettext(
            "The file has {count:,} column and no names that match, but the network needs {expected}. "
            "Its inputs are {names}.",
            "The file has {count:,} columns and no names that match, but the network needs {expected}. "
            "Its inputs are {names}.",
            count,
        )
        expected = " / ".join(map(str, sorted({len(layout) for layout in layouts})))
        names = listed([feature.name for feature in schema.features])
        raise PlaygroundError(message.format(count=count, expected=expected, names=names))

    def misfits(layout: list[int]) -> float:
        """Cells that cannot be what this layout takes them for."""
        columns = dict(zip(layout, table.columns, strict=True))
        wanted = [(at, feature.categories) for at, feature in zip(positions, schema.features, strict=True)]
        wanted += [(at, schema.classes) for at in targets if at in columns]
        wrong = sum(
            int((category_codes(columns[at], names) == UNKNOWN).sum()) if names else len(columns[at].words)
            for at, names in wanted
        )
        # Of two layouts that both fit, the one whose classes were recognised has more to show for it.
        return wrong - (0.5 if targets[0] in columns and schema.classes else 0)

    layout = fitting[0] if len(fitting) == 1 else min(fitting, key=misfits)
    place_of = {position: at for at, position in enumerate(layout)}
    return [place_of[at] for at in positions], [place_of[at] for at in targets if at in place_of]


def _image_places(table: Table, schema: Schema) -> tuple[Sequence[int], Sequence[int]]:
    *found, target = _find(table, [*schema.column_names, schema.target])
    target = table.declared_target if target is None else target
    pixels = [at for at in found if at is not None]
    unlabelled = [name if at != target else "" for at, name in enumerate(table.names)]
    if len(pixels) != schema.input.size or not are_whole_picture(unlabelled, pixels):
        pixels = named_pixels(table.names) if table.has_header else []
    if target in pixels:  # as V1 is, where an unlabelled file is numbered like a labelled one
        return pixels, []
    if pixels and target is not None:
        return pixels, [target]
    as_trained = len(table.columns) == schema.source_columns == schema.input.size + 1 and not table.has_header
    columns = find_image_columns(table, target)
    if columns and as_trained and len(table) < 20:  # too few rows to tell the label from a corner
        columns = find_image_columns(table, next(iter(schema.target_positions), None))
    if pixels and columns and set(pixels) == set(columns.pixels):
        return pixels, columns.labels
    if pixels:
        return pixels, [at for at, name in enumerate(table.names) if is_class_name(name)][:1]
    if columns is None:
        message = ngettext(
            "The network reads images: rows of 256 or 784 pixels, with or without a label. "
            "The file's {count:,} column is not that.",
            "The network reads images: rows of 256 or 784 pixels, with or without a label. "
            "The file's {count:,} columns are not that.",
            len(table.columns),
        )
        raise PlaygroundError(message.format(count=len(table.columns)))
    return columns.pixels, columns.labels
