def glove_vectors(name, width):
    places = {}
    offset = 0
    with open(checked(name), "rb") as file:
        for line in file:
            fields = re.split(rb"[ \t]+", line.rstrip())
            if len(fields) == width + 1:
                places.setdefault(fields[0].decode("utf-8-sig", "replace"), offset)
            offset += len(line)

    def vector_of(word):
        place = places.get(word, places.get(word.lower()))
        if place is None:
            return np.zeros(width, np.float32)
        with open(FOLDER / name, "rb") as file:
            file.seek(place)
            return np.array(file.readline().split()[-width:], np.float32)

    return vector_of


def table_vectors(member):
    tensor, _ = read_tensors(member["table"]["file"])
    table = tensor(member["table"]["name"])
    pieces_of = word_pieces(tokenizer_of(json.loads(checked(member["tokenizer"]).read_bytes()), member), member)
    return lambda word: table[pieces_of(word)].sum(axis=0)


def utf16_slice(text, start, end=None):
    units = np.frombuffer(text.encode("utf-16-le", "surrogatepass"), "<u2")
    return units[start:end].tobytes().decode("utf-16-le", "replace")


class BiLstm:
    """A segment is its words, and its share of the text."""

    def __init__(self, member):
        self.member = member
        self.model = session_of(member["model"])
        self.vector_of = glove_vectors(member["vectors"], member["vectorWidth"]) if "vectors" in member else table_vectors(member)

    def length_of(self, word):
        return 1

    def segment_of(self, words):
        return words, 1

    def segments_of(self, text):
        words = words_of({"text": text}) or [""]
        window = self.member["wordWindow"]
        parts = [words[start : start + window] for start in range(0, len(words), window)]
        return [(part, len(part) / len(words)) for part in parts]

    def buckets_of(self, word):
        shape = PATTERNS["digits"].sub("0", PATTERNS["lower"].sub("a", PATTERNS["upper"].sub("A", word)))
        features = [utf16_slice(shape, 0, 4), utf16_slice(word.lower(), -2), utf16_slice(word.lower(), 0, 2)]
        hashes = [hashlib.sha256(f"{kind}{feature}".encode()).hexdigest() for kind, feature in enumerate(features)]
        return [int(each[:8], 16) % self.member["buckets"] for each in hashes]

    def run(self, segments):
        for words, share in segments:
            vectors = np.array([self.vector_of(word) for word in words], np.float32)
            lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
            forward = np.arange(len(words), dtype=np.int64)
            found = self.model(
                {
                    "vectors": 10 * vectors / np.where(lengths > 0, lengths, 1),
                    "vectorDropout": np.ones_like(vectors),
                    "buckets": np.array([bucket for word in words for bucket in self.buckets_of(word)], np.int64),
                    "spellingDropout": np.ones((len(words), self.member["spellingWidth"]), np.float32),
                    "pooling": np.full((1, len(words)), share / len(words), np.float32),
                    "grid": np.array([len(words), 1, -1], np.int64),
                    **dict.fromkeys(["forward.words", "forward.cells"], forward),
                    **dict.fromkeys(["backward.words", "backward.cells"], forward[::-1].copy()),
                }
            )
            yield {name: values[0] if name == "pooled" else values for name, values in found.items()}


READERS["bilstm"] = lambda member: network_reader(member, BiLstm(member))
