import unicodedata
from collections import Counter

SHARPNESS = 6


def term_counts(text, pattern):
    """Word 1- and 2-grams start with w, and character 2- to 5-grams within a word with c. Those count UTF-16 units."""
    words = pattern.findall(unicodedata.normalize("NFKC", text).lower())
    counts = Counter(utf16(f"w{word}") for word in words)
    counts.update(utf16(f"w{first} {second}") for first, second in zip(words, words[1:]))
    for word in words:
        padded = utf16(f" {word} ")
        for size in (4, 6, 8, 10):
            counts.update(b"c\0" + padded[start : start + size] for start in range(0, len(padded) - size + 1, 2))
    return {chr(term[0]) + short_hash(term): count for term, count in counts.items()}


def svm_reader(member):
    tensor, info = read_tensors(member["trained"])
    weights = tensor("weights")
    idf = tensor("idf")
    column_of = {term: column for column, term in enumerate(info["terms"])}
    pattern = PATTERNS["termOrSymbol" if info["analyzer"].get("symbols") else "term"]
    is_word = np.array([term[0] == "w" for term in info["terms"]], bool)

    def scores_of(text):
        counts = term_counts(text, pattern)
        known = [term for term in counts if term in column_of]
        columns = np.array([column_of[term] for term in known], np.int64)
        values = (1 + np.log([counts[term] for term in known])) * idf[columns]
        # The words and the character n-grams each make half of a unit vector.
        for half in (is_word[columns], ~is_word[columns]):
            values[half] /= np.sqrt(2 * np.sum(values[half] ** 2))
        margins = weights[:, columns] @ values + weights[:, -1]
        return {"logits": SHARPNESS * margins, "closeness": len(known) / max(1, len(counts))}

    return lambda rows: [scores_of(row["text"]) for row in rows]


READERS["svm"] = svm_reader
