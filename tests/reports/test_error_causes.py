from hf_relex.reports.error_causes import find_mistakes, precision_recall


def triple(subject, predicate, object_, score=None):
    return {"subject": subject, "predicate": predicate, "object": object_, "score": score}


def test_each_error_has_one_cause_and_the_confident_come_first():
    gold = [triple(*t) for t in (("A", "p", "B"), ("Red Kite", "p", "C"), ("D", "p", "E"), ("F", "p", "G"), "HpI")]
    found = [
        triple("a", "p", "b", 1.0),
        triple("Kite", "p", "C", 0.6),
        triple("D", "q", "E", 0.7),
        triple("G", "p", "F", 0.8),
        triple("X", "p", "Y", 0.5),
        triple("X", "p", "Y", 0.9),
    ]
    mistakes = find_mistakes([found], [{"text": "", "triples": gold}])
    assert [(m.cause, m.labelled and m.labelled["subject"]) for m in mistakes] == [
        ("spurious", None),
        ("direction", "F"),
        ("predicate", "D"),
        ("boundary", "Red Kite"),
        ("missed", "H"),
    ]


def test_the_curve_gives_precision_and_recall_at_each_threshold():
    records = [{"text": "", "triples": [triple(*"apb"), triple(*"cpd"), triple(*"epf"), triple(*"gph")]}]
    curve = precision_recall([[triple(*"apb", 0.9), triple(*"xpy", 0.5), triple(*"cpd", 0.2)]], records)
    points = {t: (p, r) for t, p, r in zip(curve["threshold"], curve["precision"], curve["recall"], strict=True)}
    assert (points[0.2], points[0.5], points[0.9], max(points)) == ((2 / 3, 0.5), (0.5, 0.25), (1, 0.25), 0.9)
