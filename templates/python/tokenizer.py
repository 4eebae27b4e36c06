from tokenizers import Tokenizer


def spell_symbols(text, names):
    """The text with names in the place of the symbols that the tokenizer does not know."""

    def spell(found):
        name = names.get(PATTERNS["variant"].sub("", found[0])) or names.get(found[0][0])
        return f" {name} " if name else found[0]

    spelt = PATTERNS["symbol"].sub(spell, text)
    return text if spelt == text else re.sub(" +", " ", spelt).rstrip(" ")


def tokenizer_of(definition, member):
    """A function from a text to its ids, with no marks. A text that spells [SEP] stays text."""
    tokenizer = Tokenizer.from_str(json.dumps({**definition, "padding": None, "truncation": None}))
    if hasattr(tokenizer, "compile"):  # Since tokenizers 1.0.
        tokenizer = tokenizer.compile()
        options = {"encode_special_tokens": True}
    else:
        tokenizer.encode_special_tokens = True
        options = {}
    # In training, a capital sigma at the end of a word became the final sigma, which this library never makes.
    is_uncased = re.search('"Lowercase"|"lowercase": true', json.dumps(definition["normalizer"]))
    names = json.loads(checked(member["symbols"]).read_bytes()) if "symbols" in member else {}

    def encode(text):
        text = spell_symbols(text, names)
        return tokenizer.encode(text.lower() if is_uncased and "Σ" in text else text, add_special_tokens=False, **options).ids

    return encode


def word_pieces(encode, member):
    """A function from a word to its first ids. The space tells RoBERTa's tokenizer that a word starts."""
    return lambda word: encode(f" {word}")[: member["mostPieces"]] or member["marks"][1:]
