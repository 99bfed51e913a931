"""The stated limits. Anything past them is refused before memory is spent."""

MAX_FILE_BYTES = 200_000_000  # after unpacking
MAX_ROWS = 1_000_000
MAX_INPUTS = 5_000
MAX_PHOTO_SIDE = 64
MAX_PICTURE_INPUTS = 3 * MAX_PHOTO_SIDE**2
MAX_CELLS = 200_000_000  # rows × inputs, after encoding
MAX_PICTURE_PIXELS = 120_000_000
MAX_TEXT_LETTERS = 20_000_000
MAX_WINDOW = 256  # letters
MAX_SEQUENCE = 1_000  # letters; the rest of a longer one is not read
MAX_CLASSES = 1_000
MAX_HIDDEN_LAYERS = 32
MAX_PARAMETERS = 20_000_000
MAX_UNITS = 1_000_000  # in one layer; shared weights would otherwise allow any number
