def label_head(row, scores, scaling, threshold):
    logits = scaling["slope"] * scores["logits"]
    shares = np.exp(logits - logits.max())
    shares, is_far = within_scope(row, scores, shares / shares.sum())
    ranked = np.argsort(-shares, kind="stable")
    probability = float(shares[ranked[0]])
    return {
        "label": LABELS[ranked[0]] if probability >= threshold and not is_far else None,
        "probability": probability,
        "probabilities": {LABELS[k]: float(shares[k]) for k in ranked},
    }


HEADS["label"] = label_head
