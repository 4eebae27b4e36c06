from tokenizers import Tokenizer


def tokenizer_of(definition):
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
    return lambda text: tokenizer.encode(text.lower() if is_uncased and "Σ" in text else text, add_special_tokens=False, **options).ids


def word_pieces(encode, member):
    """A function from a word to its first ids. The space tells RoBERTa's tokenizer that a word starts."""
    return lambda word: encode(f" {word}")[: member["mostPieces"]] or member["marks"][1:]
