import os

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime

onnxruntime.disable_telemetry_events()


def session_of(name):
    """A function from an ONNX file's inputs to its outputs, both by name."""
    session = onnxruntime.InferenceSession(str(checked(name)), providers=["CPUExecutionProvider"])
    inputs = [each.name for each in session.get_inputs()]
    outputs = [each.name for each in session.get_outputs()]
    return lambda feeds: dict(zip(outputs, session.run(outputs, {name: feeds[name] for name in inputs})))


def word_windows(lengths, window):
    """Overlapping runs of words, as (start, end, first kept, end of those kept)."""

    def reach(start):
        return start + max(1, int(np.searchsorted(np.cumsum(lengths[start : start + window]), window, "right")))

    start = done = 0
    while done < len(lengths):
        while reach(start) <= done:
            start += 1
        end = reach(start)
        context = 0 if end == len(lengths) else (end - done) // 6
        yield start, end, done, end - context
        done = end - context
        start = done - context


def network_reader(member, encoder):
    """An encoder under its heads. A long text is read in windows, never cut."""
    for name in member["weights"]:
        checked(name)
    head = "head" in member and session_of(member["head"])

    def windows_of(row):
        if not TAGS:
            return [(segment, None) for segment in encoder.segments_of(row["text"])]
        words = words_of(row)
        runs = word_windows([encoder.length_of(word) for word in words], member["wordWindow"])
        if head and not words:  # A label needs a summary even then.
            runs = [(0, 0, 0, 0)]
        return [(encoder.segment_of(words[start:end]), slice(first - start, last - start)) for start, end, first, last in runs]

    def read(rows):
        windows = [(i, *window) for i, row in enumerate(rows) for window in windows_of(row)]
        pooled = np.zeros((len(rows), member["pooledWidth"]), np.float32)
        nearest = np.full((len(rows), len(LABELS)), -np.inf, np.float32)
        scores = [{} for _ in rows]
        for (i, _, kept), found in zip(windows, encoder.run([segment for _, segment, _ in windows])):
            if head:
                pooled[i] += found["pooled"]
                nearest[i] = np.maximum(nearest[i], found.get("nearest", 0))
            if TAGS:
                scores[i].setdefault("emissions", []).extend(found["emissions"][kept])
                scores[i]["transitions"] = found["transitions"]
        for name, values in (head({"pooled": pooled, "nearest": nearest}) if head else {}).items():
            for own, value in zip(scores, values):
                own[name] = value
        return scores

    return read
