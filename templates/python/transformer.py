class Transformer:
    """A segment is its ids, with the marks and the prompt, and the place where each of its words starts."""

    BATCH_TOKENS = 1024

    def __init__(self, member):
        self.member = member
        self.model = session_of(member["model"])
        self.encode = tokenizer_of(json.loads(checked(member["tokenizer"]).read_bytes()), member)
        self.pieces_of = word_pieces(self.encode, member)

    def marked(self, ids):
        start, end = self.member["marks"]
        return [start, *self.member["prompt"], *ids, end]

    def length_of(self, word):
        return len(self.pieces_of(word))

    def segment_of(self, words):
        ids = []
        starts = []
        for word in words:
            starts.append(1 + len(self.member["prompt"]) + len(ids))
            ids += self.pieces_of(word)
        return self.marked(ids), starts

    def segments_of(self, text):
        ids = self.encode(self.member["gap"] + text)
        count = max(1, -(-len(ids) // self.member["window"]))
        size = -(-len(ids) // count)
        return [(self.marked(ids[i * size : (i + 1) * size]), []) for i in range(count)]

    def run(self, segments):
        longest_first = sorted(range(len(segments)), key=lambda i: -len(segments[i][0]))
        results = [None] * len(segments)
        first = 0
        while first < len(segments):
            width = len(segments[longest_first[first]][0])
            batch = longest_first[first : first + max(1, self.BATCH_TOKENS // width)]
            first += len(batch)
            ids = np.zeros((len(batch), width), np.int64)
            mask = np.zeros_like(ids)
            for row, i in enumerate(batch):
                ids[row, : len(segments[i][0])] = segments[i][0]
                mask[row, : len(segments[i][0])] = 1
            found = self.model({"input_ids": ids, "attention_mask": mask})
            for row, i in enumerate(batch):
                results[i] = {name: values if name == "transitions" else values[row] for name, values in found.items()}
                if TAGS:
                    results[i]["emissions"] = results[i]["emissions"][segments[i][1]]
        return results


READERS["transformer"] = lambda member: network_reader(member, Transformer(member))
