from p2p_dubito.ui.terminal.layout import columns, paint, respell, unpainted, wrap


def test_wrapping_counts_columns_and_never_splits_a_card():
    hand = " ".join([paint("10♥", "red")] * 8)
    rows = wrap(f"手札: {hand}", 20)
    assert [columns(row) for row in rows] == [17, 17, 5]
    assert unpainted(" ".join(rows)).split() == ["手札:", *["10♥"] * 8]


def test_a_narrow_character_set_gets_the_nearest_letters():
    assert respell("Niccolò dice «sì» 😂 雪", "ascii") == 'Niccolo dice "si" (lol) ?'
    assert respell("Niccolò ▸", "latin-1") == "Niccolò >"
