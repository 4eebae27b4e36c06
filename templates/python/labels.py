def labels_head(row, scores, scaling, threshold):
    """A label is given where its logit is over 0, unless the user's threshold decides."""
    logits = scores["logits"]
    slopes = np.where(logits > 0, scaling["slope"], scaling.get("slopeBelow", scaling["slope"]))
    shares = 1 / (1 + np.exp(-np.clip(slopes * logits + scaling.get("intercept", 0), -500, 500)))
    shares, is_far = within_scope(row, scores, shares)
    ranked = np.argsort(-logits, kind="stable")
    return {
        "labels": [LABELS[k] for k in ranked if (logits[k] > 0 or row["hasThreshold"]) and shares[k] >= threshold and not is_far],
        "probabilities": {LABELS[k]: float(shares[k]) for k in ranked},
    }


HEADS["labels"] = labels_head
