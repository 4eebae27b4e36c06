def labels_head(row, scores, scaling, threshold):
    """A label is given where its logit is over 0."""
    logits = scores["logits"]
    shares = 1 / (1 + np.exp(-np.clip(scaling["slope"] * logits, -500, 500)))
    ranked = np.argsort(-logits, kind="stable")
    return {
        "labels": [LABELS[k] for k in ranked if logits[k] > 0 and shares[k] >= threshold and not row["isFar"]],
        "probabilities": {LABELS[k]: float(shares[k]) for k in ranked},
    }


HEADS["labels"] = labels_head
