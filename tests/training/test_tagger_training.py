from transformers import pipeline


def test_a_trained_tagger_extracts_from_a_new_sentence(tagger_dir):
    triples = pipeline("triple-extraction", model=tagger_dir)("Bluefin, based in Oslo, hired Hana Bell.")
    assert {(t["subject"], t["predicate"], t["object"], t["subject_type"], t["object_type"]) for t in triples} == {
        ("Bluefin", "based in", "Oslo", "firm", "city"),
        ("Hana Bell", "works for", "Bluefin", "person", "firm"),
    }
