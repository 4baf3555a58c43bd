"""Dataclasses as schemas, and the types that C++ has."""

import dataclasses
import enum
import pickle
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta, timezone
from typing import Annotated, Any

import pytest
from support import command, dumped, run_python

import tenure


class Colour(enum.Enum):
    red = "r"
    green = "g"


@dataclass(frozen=True)
class Point:
    x: int
    y: int


@dataclass(slots=True)
class Note:
    title: str
    stars: tenure.UInt8 = 0
    tags: set[str] = field(default_factory=set)
    due: datetime | None = None
    colour: Colour = Colour.green
    from_: bytes = b""

    @property
    def heading(self):
        return self.title.upper()

    def rate(self, stars):
        self.stars = stars


@dataclass
class Notebook:
    notes: list[Note] = field(default_factory=list)
    names: tenure.SortedDict[Point, str] = field(default_factory=dict)
    weights: Annotated[list[tenure.Float32], tenure.Length(2)] = field(default_factory=lambda: [1, 2])
    extra: Any = None


@pytest.fixture
def book(path):
    with tenure.open(path, Notebook, default=Notebook([Note("Milk")])) as file:
        file.keep_history()
        yield file


def test_a_record_passes_for_its_dataclass(book, path):
    note = book.root.notes[0]
    note.rate(4)
    note.tags.add("shop")
    note.due = datetime(2030, 1, 1, 1, tzinfo=timezone(timedelta(hours=1)))
    expected = Note("Milk", 4, {"shop"}, datetime(2030, 1, 1, tzinfo=UTC))
    assert isinstance(note, Note)
    assert isinstance(note, tenure.Record)
    assert note == expected
    assert expected == note
    assert repr(note) == repr(expected)
    assert note.heading == "MILK"
    assert type(tenure.plain(note)) is Note
    assert dataclasses.asdict(note) == dataclasses.asdict(expected)
    assert dataclasses.replace(note, stars=1).stars == 1
    assert (type(note)("new"), vars(note)["stars"]) == (Note("new"), 4)
    assert dumped(path, "/notes/0") == {
        "title": "Milk",
        "stars": 4,
        "tags": {"shop": None},
        "due": 1893456000 * 10**6,
        "colour": "green",
        "from": [],
    }
    with pytest.raises(AttributeError):
        note.stras = 1


@pytest.mark.parametrize(
    ("name", "value", "kind", "words"),
    [
        ("stars", 256, OverflowError, "at Note.stars: expected a number from 0 to 255, found 256"),
        ("stars", 1.0, TypeError, "expected int, found float"),
        ("title", None, TypeError, "expected str, found None"),
        ("tags", {"a", 1}, TypeError, r"Note.tags\[1\]"),
        ("tags", "ab", TypeError, "expected set"),
        ("due", datetime(2030, 1, 1), ValueError, "time zone"),
        ("due", 5, TypeError, "expected datetime"),
        ("colour", "blue", ValueError, "no member 'blue'"),
        ("from_", "text", TypeError, "expected bytes"),
        ("from_", [256], OverflowError, "range"),
    ],
)
def test_a_misfit_raises_and_changes_nothing(book, name, value, kind, words):
    with pytest.raises(kind, match=words) as raised:
        setattr(book.root.notes[0], name, value)
    assert isinstance(raised.value, tenure.Error)
    with pytest.raises(kind):
        book.root.notes.extend([Note("fine"), {"title": "t", name: value}])
    assert book.root == Notebook([Note("Milk")])
    assert not book.can_undo


def test_a_dict_may_stand_for_a_record(book):
    book.root.notes.append({"title": "Eggs", "from": b"farm", "colour": "red"})
    assert book.root.notes[1] == Note("Eggs", colour=Colour.red, from_=b"farm")
    with pytest.raises(TypeError, match="Note needs the field title"):
        book.root.notes.append({})
    with pytest.raises(TypeError, match="Note has no field 'titel'"):
        book.root.notes.append({"titel": ""})


def test_a_replaced_or_undone_record_keeps_its_whole_value(book):
    old, tags = book.root.notes[0], book.root.notes[0].tags
    book.root.notes[0] = Note("Eggs", tags={"a"})
    new = book.root.notes[0]
    assert (old.title, tags, old.tags is tags) == ("Milk", set(), True)
    book.undo()
    assert new == Note("Eggs", tags={"a"})
    assert book.root.notes[0] is old


def test_sorted_keys_and_arrays(book):
    names = book.root.names
    names.update({Point(2, 0): "c", Point(1, 5): "b", Point(1, -1): "a"})
    assert list(names.values()) == ["a", "b", "c"]
    assert names[Point(1, 5)] == "b"
    assert (1, 5) not in names
    book.root.weights.reverse()
    book.root.weights[0] = 0.1
    assert book.root.weights == [0.10000000149011612, 1]
    for change in (lambda: book.root.weights.append(1), book.root.weights.clear):
        with pytest.raises(TypeError, match="fixed"):
            change()
    with pytest.raises(OverflowError):
        book.root.weights[0] = 1e39


def test_variants_are_bare_unless_that_would_be_ambiguous():
    root = tenure.open_in_memory(list[tenure.Int8 | int | str | Point | None]).root
    root.extend([1, 1000, "a", Point(1, 2), None, tenure.Choice(1, 5), {"x": 3, "y": 4}])
    assert root == [1, tenure.Choice(1, 1000), "a", Point(1, 2), None, tenure.Choice(1, 5), Point(3, 4)]
    with pytest.raises(TypeError, match="expected int or str or Point, found float"):
        root.append(1.5)
    nested = tenure.open_in_memory(list[tenure.Box[Any]], default=[None, tenure.Some(None), 1]).root
    assert nested == [None, tenure.Some(None), 1]


def test_a_union_loses_nothing_to_a_type_that_would_do():
    @dataclass(frozen=True)
    class Corner(Point):
        pass

    noon = datetime(2030, 1, 1, 12, tzinfo=UTC)
    values = [noon, noon.date(), Corner(1, 2), Point(1, 2), ["a"], [1]]
    root = tenure.open_in_memory(list[date | datetime | Point | Corner | list[int] | list[str]], default=values).root
    assert root == tenure.plain(root) == values
    root[4].clear()
    root.append(root[4])
    root[-1].append("still of str")
    with pytest.raises(TypeError, match=r"annotate `Point \| Corner`"):
        tenure.open_in_memory(list[Point]).root.append(Corner(1, 2))
    with pytest.raises(TypeError, match="expected date, found datetime"):
        tenure.open_in_memory(date).root = noon


def test_times_keep_what_python_cannot_show(path):
    schema = tuple[list[tenure.Nanoseconds[datetime]], list[tenure.Seconds[datetime]], list[date], list[timedelta]]
    late = datetime(1970, 1, 1, 0, 0, 1, 999999, UTC)
    initial = ([tenure.Ticks(1999)], [tenure.Ticks(2**62), late], [date(1970, 1, 3)], [timedelta(microseconds=-1)])
    with tenure.open(path, schema, default=initial) as file:
        assert file.root == (
            [datetime(1970, 1, 1, 0, 0, 0, 1, UTC)],
            [tenure.Ticks(2**62), late.replace(microsecond=0)],
            *initial[2:],
        )
        file.root = tenure.plain(file.root)
    assert dumped(path) == [[1999], [2**62, 1], [2], [-1]]


@dataclass(eq=False)
class Node:
    name: str
    parent: tenure.Weak["Node"] | None = None
    children: list[tenure.Shared["Node"]] = field(default_factory=list)


@dataclass
class Scene:
    roots: list[tenure.Shared[Node]] = field(default_factory=list)
    selected: tenure.Weak[Node] | None = None


def test_shared_values_keep_their_identity_when_they_move(path):
    top = Node("top")
    top.children.append(Node("leaf", top))
    with tenure.open(path, default=Scene([top, Node("other"), top], top.children[0])) as file:
        scene = file.root
        assert scene.roots[0] is scene.roots[2] is scene.selected.parent
        del scene.roots[2]
        moved = scene.roots.pop(0)
        assert scene.selected is None
        assert moved.children[0].parent is moved
        moved.children[0].name = "renamed outside"
        scene.roots[0].children.append(moved)
        assert scene.selected.name == "renamed outside"
        assert scene.selected.parent is moved is scene.roots[0].children[0]
        with pytest.raises(ValueError, match="a Weak field has a Node"):
            scene.selected = Node("nowhere")
    assert tenure.check(path).clean
    with tenure.open(path) as file:
        assert file.root.selected.parent is file.root.roots[0].children[0]


def test_storing_an_old_shared_value_does_not_rewrite_the_one_in_the_file():
    file = tenure.open_in_memory(default=Scene([Node("first")]))
    file.keep_history()
    old = file.root.roots.pop()
    old.name = "outside"
    file.undo()
    file.root.roots[0].name = "later"
    file.root.roots.append(old)
    assert [node.name for node in file.root.roots] == ["later", "outside"]


@dataclass
class Link:
    next: "Link | None" = None


def test_a_long_chain_is_read_copied_and_removed_without_recursion():
    file = tenure.open_in_memory(Link)
    link = file.root
    for _ in range(30_000):
        link.next = Link()
        link = link.next
    copied, first = tenure.plain(file.root), file.root.next
    file.root.next = None
    for chain in (copied.next, first):
        count = 0
        while chain is not None:
            chain, count = chain.next, count + 1  # noqa: PLW2901
        assert count == 30_000
    with pytest.raises(tenure.LimitError):
        file.root.next = first


@dataclass
class Mail:
    messages: tenure.DiskDict[int, Note] = field(default_factory=dict)
    log: tenure.OnDisk[list[str]] = field(default_factory=list)
    picture: tenure.OnDisk[bytes] = b""


def test_a_change_within_a_value_on_disk_is_saved(path):
    with tenure.open(path, Mail) as file:
        mail = file.root
        mail.messages.update({number: Note(str(number)) for number in range(50)})
        mail.picture = bytes(range(256)) * 100
        mail.log += ["a"]
        mail.log.append("b")
        first = mail.messages[1]
        first.tags.add("x")
        first.stars += 1
        with pytest.raises(OverflowError):
            first.stars = -1
        assert dumped(path, "/messages/1/tags") == {"x": None}
        assert (mail.log, mail.picture[-1], mail.messages[1].stars) == (["a", "b"], 255, 1)

        mail.messages[1].title = "through another copy"
        with pytest.raises(tenure.StaleError):
            first.stars = 2
        moved = mail.messages.pop(2)
        moved.stars = 2
        assert 2 not in mail.messages
        mail.messages[60] = moved
        moved.stars += 1
        assert [(key, note.stars) for key, note in tenure.between(mail.messages, 49, 61)] == [(49, 0), (60, 3)]
        mail.messages[61] = moved
        del mail.messages[60]
        moved.title = "moved twice"
        assert mail.messages[61].title == "moved twice"
        with pytest.raises(KeyError), file.transaction():
            moved.stars = 9
            del mail.messages[60]
        assert not tenure.is_stored(moved)
        assert repr(mail.messages).endswith("... 40 more}")
    assert tenure.check(path).clean


def test_a_change_to_a_copy_that_has_lost_its_place_on_disk_raises(path):
    schema = dict[str, tenure.DiskDict[int, list[int]]]
    with (
        tenure.open(path, schema, default={"a": {1: [1], 2: [2], 3: [3]}}, take_turns=True) as file,
        tenure.open(path, take_turns=True) as other,
    ):
        removed, moved = file.root["a"][1], file.root["a"][2]
        with other.transaction():
            del other.root["a"][1]
        with file.transaction():
            file.root["a"].pop(3).append(0)
            with pytest.raises(tenure.StaleError):
                removed.append(0)
            file.root["b"] = file.root.pop("a")
            with pytest.raises(tenure.StaleError):
                moved.append(0)
        assert other.root == {"b": {2: [2]}}


def test_an_upgrade_adds_defaults_renames_and_drops(path):
    @tenure.stored(name="Note")
    @dataclass
    class Old:
        title: str
        stars: tenure.Int16
        draft: str = ""

    @dataclass
    class Undeclared:
        heading: str
        stars: int

    serials = iter(range(10))

    @tenure.stored(renamed={"title": "heading"}, dropped=["draft"])
    @dataclass
    class New(Undeclared):
        seen: list[str] = field(default_factory=lambda: ["by default"])
        serial: int = field(default_factory=lambda: next(serials))

    tenure.open(path, tuple[list[Old], tenure.DiskDict[str, Old]], default=([Old("a", 1)], {"k": Old("b", 2)})).close()
    before = path.read_bytes()
    with pytest.raises(tenure.SchemaError, match=r'@tenure.stored\(dropped=\["draft"\]\)'):
        tenure.open(path, tuple[list[Undeclared], tenure.DiskDict[str, Undeclared]])
    newer = tuple[list[New], tenure.DiskDict[str, New]]
    with pytest.raises(tenure.SchemaError, match='upgrade="refuse"'):
        tenure.open(path, newer, upgrade="refuse")
    with tenure.follow(path, newer) as follower:
        assert follower.root[1]["k"].seen == ["by default"]
    assert path.read_bytes() == before
    with tenure.open(path, newer, upgrade="keep_backup") as file:
        notes = [file.root[0][0], file.root[1]["k"]]
        assert [(note.heading, note.stars, note.seen) for note in notes] == [
            ("a", 1, ["by default"]),
            ("b", 2, ["by default"]),
        ]
        assert notes[0].serial != notes[1].serial
    assert dumped(f"{path}.before-upgrade", "/0/0/title") == "a"


@dataclass
class Unstorable:
    inner: list[complex]


@pytest.mark.parametrize(
    ("schema", "words"),
    [
        (Unstorable, "Unstorable.inner: <class 'complex'>"),
        (dict[Note, int], "frozen"),
        (set[bytes], r"cannot be a key.*Annotated\[bytes, Length"),
        ("r", "read_only=True"),
        (tuple[int, ...], r"use list\[T\]"),
    ],
)
def test_a_schema_that_cannot_be_stored_leaves_no_file(path, schema, words):
    with pytest.raises(tenure.SchemaError, match=words):
        tenure.open(path, schema)
    assert not path.exists()


def test_names_in_a_file_need_not_be_identifiers(path, tmp_path):
    names = ["class", "a b", "__class__", "a_b", "1", "self"]
    fields = ",".join(f'{{"name": "{name}", "type": "int8"}}' for name in names)
    (tmp_path / "schema").write_text(f'{{"root": {{"kind": "record", "name": "x y()", "fields": [{fields}]}}}}')
    (tmp_path / "data").write_text("{" + ",".join(f'"{name}": {at}' for at, name in enumerate(names)) + "}")
    command("import", path, tmp_path / "data", "--schema", tmp_path / "schema")
    with tenure.open(path) as file:
        assert dataclasses.asdict(file.root) == {"class_": 0, "a_b": 1, "x__class__": 2, "a_b_": 3, "x1": 4, "self": 5}


def test_init_resets_a_record_as_it_does_a_dataclass(book):
    expected = Note("Milk")
    for note in (expected, book.root.notes[0]):
        note.tags.add("shop")
        note.__init__("Eggs", stars=2)
    assert book.root.notes == [expected]


@pytest.mark.parametrize(
    "declared",
    [
        Colour,
        enum.StrEnum("Swapped", {"r": "g", "g": "r"}),
        enum.Enum("Mixed", {"a": 1, "b": (1, 2), "c": 0.5}),
        enum.Enum("Counted", "a b"),
        enum.Flag("Bits", "a b"),
        enum.IntFlag("OpenBits", "a b"),
    ],
)
def test_an_enum_takes_the_values_that_its_class_does(declared):
    items, keys = tenure.open_in_memory(tuple[list[declared], set[declared]], default=([], set(declared))).root
    for value in (0, 1, 3, 77, "blue", *(member.value for member in declared)):
        try:
            expected = declared(value)
        except ValueError:
            with pytest.raises(tenure.WrongValueError):
                items.append(value)
            assert value not in keys
        else:
            items.append(value)
            assert (items[-1], type(items[-1])) == (expected, declared)
    assert isinstance(tenure.open_in_memory(declared).root, declared)


def test_a_number_without_a_name_can_be_stored_again(path):
    tenure.open(path, set[Colour]).close()
    with tenure.open(path) as file:
        file.root.update([77, 0])
    with tenure.open(path, set[Colour]) as file:
        file.root = tenure.plain(file.root)
        assert set(file.root) == {77, Colour.red}


@pytest.mark.parametrize(
    ("declared", "said"),
    [(Colour, {"renamed": {"pink": "red"}}), (Colour, {"dropped": "pink"}), (Point, {"number": int})],
)
def test_a_declaration_that_would_do_nothing_is_refused(declared, said):
    with pytest.raises(tenure.SchemaError, match="enum"):
        tenure.stored(**said)(declared)


def test_the_place_of_none_in_a_union_does_not_matter(path):
    def schema(union):
        return dataclasses.make_dataclass("Root", [("bare", union), ("boxed", tenure.Box[union])])

    tenure.open(path, schema(int | str | None)).close()
    for union in (None | int | str, int | None | str):
        tenure.open(path, schema(union), upgrade="refuse").close()


def test_monostate_is_none_as_an_alternative(path):
    with tenure.open(path, list[tenure.Monostate | int | str], default=[None, 1]) as file:
        assert file.root == [None, 1]
    assert dumped(path, "/0") == {"unit": None}


def test_the_classes_that_were_made_for_a_file_can_be_pickled(path):
    tenure.open(path, default=Notebook([Note("Milk")], {Point(1, 2): "a"})).close()
    with tenure.open(path) as file:
        pickled = pickle.dumps(file.root)
        assert pickle.loads(pickled) == file.root
        source = "import pickle, sys; print(pickle.loads(bytes.fromhex(sys.argv[1])))"
        assert run_python(source, pickled.hex()) == f"{file.root}\n"


def test_bytes_of_one_length_are_keys():
    keys = tenure.open_in_memory(set[Annotated[bytes, tenure.Length(2)]], default={b"ab", b"cd"}).root
    assert (set(keys), b"ab" in keys, b"a" in keys) == ({b"ab", b"cd"}, True, False)
