"""Tables as data sets and labelling tools write them."""

import csv
import io
import json
import random
import shlex
import zipfile

import pytest
from openpyxl import Workbook

from ipm_wsss.cli.main import main
from ipm_wsss.datasets.readers import ReadOptions, read_collection
from ipm_wsss.errors import InputError
from support import photos, tags_in

EXPECTED = {"1.jpg": ["dog", "sofa"], "2.jpg": ["dog"], "3.jpg": []}


@pytest.fixture
def check(tmp_path, capsys):
    """The JSON that `check` prints, or its error."""

    def with_table(text, options="", name="tags.csv", images=tuple(EXPECTED)):
        (tmp_path / name).write_text(text.replace(" // ", "\n"), encoding="utf-8")
        data = photos(tmp_path / "photos", *images)
        words = [str(data), "--json", "--tags", str(tmp_path / name), *shlex.split(options)]
        status, printed = main(["check", *words]), capsys.readouterr()
        return printed.err.partition("error: ")[2] if status == 2 else json.loads(printed.out)

    return with_table


@pytest.mark.parametrize(
    "text",
    [
        "id,image,label // 1,3.jpg, // 2,1.jpg,dog;sofa // 3,2.jpg,dog",
        "id,image_id,label // 1,3, // 2,1,dog;sofa // 3,2,dog",
        "id,Bild,Inhalt // 1,3.jpg, // 2,1.jpg,dog;sofa // 3,2.jpg,dog",
        "id,date,tags // 1,1/1/3,dog;sofa // 2,1/1/1,dog // 3,1/1/2,",
        "1,3.jpg, // 2,1.jpg,dog;sofa // 3,2.jpg,dog",
        ",id,label // 1,3, // 2,1,dog;sofa // 3,2,dog",
        "image,dog,sofa // 1,3.jpg,0,0 // 2,1.jpg,1,1 // 3,2.jpg,1,0",
        'image\ttags // 1\tc("dog", "sofa") // 2\tdog // 3\tcharacter(0)',
        "image,tags,status // 1,dog;sofa,valid // 2,dog,valid // 3,,valid",
        "image,tags // /data/local-files/?d=photos%5C1.jpg,dog;sofa // 2,dog // 3,",
        "id,image,dog,sofa // 1,3.jpg,0,0 // 2,1.jpg,1,1 // 3,2.jpg,1,0",
        "image,dog,sofa // 1,1,+1 // 2,1,-1 // 3,-1,-1.0",
        "Bild;dog;sofa // 1.jpg;WAHR;WAHR // 2.jpg;WAHR;FALSCH // 3.jpg;FALSCH;FALSCH",
        "image,dog,sofa // 1,✓,✓ // 2,✓, // 3,,",
        "image,tags // 1,['dog' 'sofa'] // 2,[np.str_('dog')] // 3,[]",
        "image,tags // 1,\"{'sofa', 'dog'}\" // 2,\"('dog',)\" // 3,set()",
        'image,tags // 1,"[dog, sofa]" // 2,"[""d\\u006fg""]" // 3,{}',
        'image,tags // 1,"{""choices"": [""dog"", ""sofa""]}" // 2,dog // 3,',
        "image\ttags // 1\t{'dog': 1, 'sofa': True} // 2\t{\"dog\": true, \"sofa\": 0} // 3",
        "image,tag,present // 1,dog,1 // 1,sofa,1 // 2,dog,1 // 2,sofa,0 // 3,dog,0",
        "image,tag,absent // 1,dog, // 1,sofa, // 2,dog, // 2,sofa,x // 3,dog,x",
        "image,thing,seen // 1,dog,present // 1,sofa,present // 2,dog,present // 3,dog,absent",
        "image,class_id,class_name // 1,4,dog // 1,9,sofa // 2,4,dog // 3,,",
        "image,class,xmin,ymin // 1,dog,0,0.5 // 1,sofa,1,0 // 2,dog,0,0 // 3,,,",
        "path,tags // /content/x/1.jpg,dog;sofa // https://host/2.jpg?key=a,dog // D:\\y\\3.JPG,",
        'tags;path // dog,sofa;/x/1.jpg // dog,dog;/x/2.jpg // ",";/x/3.jpg',
        "id,image,choice // 3,/data/upload/7/0a1b2c3d-1.jpg,dog|sofa // "
        "1,/data/local-files/?d=2.jpg,dog // 2,/data/upload/7/ffffffff-3.jpg,",
    ],
)
def test_what_has_one_reading_is_read(check, text):
    assert check(text)["images"] == EXPECTED


@pytest.mark.parametrize(
    ("text", "shown", "options"),
    [
        ("id,ref,tags // 1,3, // 2,1,dog;sofa // 3,2,dog", "'ref'", "--image-column ref"),
        (
            "id,url,tags // 1,http://a/x.jpg,dog;sofa // 2,http://a/y.jpg,dog // 3,http://a/z.jpg,",
            "x.jpg",
            "--image-column id",
        ),
        (
            "image,Found labels,age // 1,dog|sofa,40 // 2,dog,7 // 3,,9",
            "'dog|sofa'",
            "--tag-column 'Found labels'",
        ),
        (
            "image,town,dog,sofa // 1,Bern,1,1 // 2,Rome,1,0 // 3,Oslo,0,0",
            "'Bern'",
            "--tag-column dog sofa",
        ),
        (
            "image,dog,sofa,is_valid // 1,1,1,0 // 2,1,0,1 // 3,0,0,0",
            "'is_valid'",
            "--tag-column dog sofa",
        ),
        (
            "image,tag,hard // 1,dog,0 // 1,sofa,1 // 2,dog,0 // 3,,",
            "'hard'",
            "--tag-column tag",
        ),
        ("image,tags // 1,dog/sofa // 2,dog // 3,", "line 2: 'dog/sofa'", "--tag-separator /"),
        ("image,tags // 1,dog;sofa // 2,dog // 3,it's ok", "3.jpg", "--background 'it'\"'\"'s ok'"),
        ("image,tags // 1,dog;sofa // 2,dog // 3,-1", "3.jpg", "--background=-1"),
        (
            "image,dog,sofa,No Finding // 1,1,1, // 2,1,, // 3,,,1",
            "3.jpg",
            "--background 'No Finding'",
        ),
    ],
)
def test_the_option_that_a_refusal_names_gives_the_right_reading(check, text, shown, options):
    error = check(text)
    assert shown in error and options in error
    assert check(text, options) == dict(classes=["dog", "sofa"], images=EXPECTED)


@pytest.mark.parametrize(
    ("text", "option", "first"),
    [
        ("image,split,knot // 1,1,1 // 2,0,1", "--tag-column split knot", ["knot", "split"]),
        ("image,cap,label // 1,1,1 // 2,0,1", "--tag-column cap label", ["cap", "label"]),
        ("image,label,a,b // 1,sky,1,0 // 2,sea,0,1", "--tag-column label a b", ["a", "sky"]),
    ],
)
def test_the_advice_names_every_column_of_tags(check, text, option, first):
    assert option in check(text)
    assert check(text, option)["images"]["1.jpg"] == first


def test_a_chosen_column_that_never_says_present_holds_names(check):
    text = "image,sex // 1,F // 2,F // 3,M"
    assert "--tag-column" in check(text)
    assert check(text, "--tag-column sex")["classes"] == ["F", "M"]


def test_names_of_several_words_stay_whole_under_a_heading_for_one_tag(check):
    names = ["green car", "green light", "red car", "red light"]
    images = [f"{number}.jpg" for number in range(4)]
    rows = "".join(f" // {image},{name}" for image, name in zip(images, names, strict=True))
    assert check(f"image,label{rows}", images=images)["classes"] == names
    assert "--tag-separator ' '" in check(f"image,labels{rows}", images=images)
    birds = check("image,label // 1,great blue heron // 2,black and white warbler")
    assert birds["classes"] == ["black and white warbler", "great blue heron"]


def test_class_numbers_are_not_to_be_added_to_a_list_of_names(check, tmp_path):
    (photos(tmp_path / "photos", "1.jpg") / "classes.txt").write_text("dog\nsofa\ncup")
    assert "names in place of the numbers" in check("image,label // 1,0 // 2,1 // 3,2")


def test_spaces_may_separate_tags_or_words(check):
    text = "image,tags // 1,red car // 2,car // 3,red"
    assert "--tag-separator ' '" in check(text) and "--tag-separator ';'" in check(text)
    assert check(text, "--tag-separator ' '")["classes"] == ["car", "red"]
    assert check(text, "--tag-separator ';'")["classes"] == ["car", "red", "red car"]
    assert check("image,tags // 1,hot dog // 2,dog")["classes"] == ["dog", "hot dog"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("image,dog,sofa // 1,1,0 // 2,-1,1", "line 3: '-1' under 'dog' may mean \"uncertain\""),
        ("image,dog,sofa // 1,✓,x // 2,x,✓", "'x' under 'dog' may mean \"absent\""),
        ("image,dog,sofa // 1,0.9,0.2 // 2,0.1,0.7", "counts or scores"),
        ("image,dogs // 1,0 // 2,4 // 3,2", "counts or scores"),
        ("image,label // 1,0.9 // 2,0.25", "score '0.25'"),
        ("image;label // 1;0,9 // 2;0,25", "scores, and name no class"),
        ("image,tags // 1,dog:0;sofa:1", "score 'dog:0'"),
        ('image,tags // 1,"[1, 0, 0]" // 2,"[0, 1, 1]"', "all 0 or 1"),
        ("image,tags // 1,100 // 2,011", "all 0 or 1"),
        ("image,tags // 1,[2, 5] // 2,[3]", "not a whole list"),
        ('image,tags // 1,"[{""x"": 3}]"', "not a whole list"),
        ("image,text // 1,a dog on a sofa // 2,one small brown dog", "like a sentence"),
        ("image,label,label_name // 1,3,dog // 2,4,sofa", "--tag-column label_name"),
        ("image,tag,confidence // 1,dog,1 // 2,dog,0.4", "'0.4' under 'confidence'"),
        ("image,tag,confidence // 1,dog,1 // 2,dog,", "line 3 has nothing under 'confidence'"),
        ("image,tag,state // 1,dog,da // 1,sofa,weg // 2,dog,da", "'state'"),
        ("image,tag,p // 1,dog,0.9 // 1,sofa,0.1 // 2,dog,0.7", "'p'"),
        ("image,class,label // 1,dog,yes // 2,sofa,no", "'label' (such as 'yes') may say"),
        ("image,tag,runs // 1,dog,3 4 // 1,sofa, // 2,dog, // 2,sofa,9 1", "'runs'"),
        ("image,tags,split // 1,dog,0 // 2,dog,1", "'0' under 'split' names no split"),
        ("image,tags,split // 1,dog,test // 2,dog,val", "holds every image out"),
        ("image,kind,value // 1,dog,1 // 1,sofa,0", "--tag-column kind. If 'value'"),
        ("image,tags,split // 1,dog,train // 1,sofa,val", "another split"),
        ("image,tags // train/1.jpg,dog // test/1.jpg,sofa", "both fit only 1.jpg"),
        (",sample,tags // 1,north,dog // 2,south,sofa", "'sample' (such as 'north')"),
        ("sample,tags // 9,sofa // 1,dog", "line 2: "),
        ("1.jpg,10,20,dog // 2.jpg,5,8,sofa", "has no header"),
        ("dog sofa // 1.jpg 1 -1 // 2.jpg -1 1", "separated by spaces"),
    ],
)
def test_what_has_no_sure_reading_is_refused(check, text, cause):
    assert cause in check(text)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--image-column imgae", "Did you mean 'image'?"),
        ("--tag-column image", "cannot hold the tags"),
        ("--background dgo", "Did you mean 'dog'?"),
    ],
)
def test_a_mistyped_option_is_refused(check, options, cause):
    assert cause in check("image,tags // 1,dog", options)


def test_a_path_into_one_folder_does_not_name_an_image_in_another(check):
    error = check("image,tags // a/1.jpg,dog // x/a/2.jpg,dog", images=["a/1.jpg", "2.jpg"])
    assert "has no image 'x/a/2.jpg'" in error


def test_numbers_sort_as_numbers(check):
    assert check('image,tags // 1,"[10, 2]" // 2,1.0 // 3,[0]')["classes"] == ["0", "1", "2", "10"]


def test_a_split_column_holds_images_out_and_keeps_their_tags_from_training(check, tmp_path):
    read = check("image,set,dog,sofa // 1,Training,1,1 // 2,valid,1,0 // 3,test,0,0")
    assert read["images"] == EXPECTED and read["held_out"] == ["2.jpg", "3.jpg"]
    collection = read_collection(tmp_path / "photos", tmp_path / "tags.csv")
    assert [(r.id, r.tags) for r in collection.training] == [("1", (1, 2))]
    assert [(r.id, r.tags) for r in collection.held_out] == [("2", ()), ("3", ())]


def test_json_lines(check):
    rows = '{"file_name": "1.jpg", "labels": ["dog", "sofa"]} // {"labels": "dog", "file_name": 2}'
    assert check(rows + ' //  // {"file_name": "3"}', name="a.jsonl")["images"] == EXPECTED
    gap = ' // {"file_name": "3", "labels": NaN}'
    assert check(rows + gap, name="a.jsonl")["images"] == EXPECTED
    assert "line 3 is not one JSON object" in check(rows + " // {", name="a.jsonl")


def workbook(path, **sheets):
    book = Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return book


def test_a_workbook_has_numbers_merged_cells_and_other_sheets(tmp_path):
    rows = [["My photos"], ["image", "tag"], [1, "sofa"], [1.0, "dog"], [2], [3]]
    book = workbook(tmp_path / "a.xlsx", Help=[["Fill in the next sheet"]], Tags=rows)
    book["Tags"].merge_cells("B4:B5")
    book.save(tmp_path / "a.xlsx")
    assert tags_in(photos(tmp_path, *EXPECTED), tmp_path / "a.xlsx") == EXPECTED
    assert (
        "'Tags' (leaving out 'Help')" in read_collection(tmp_path, tmp_path / "a.xlsx").reading[0]
    )


def test_faulty_workbooks_are_refused(tmp_path):
    def error():
        with pytest.raises(InputError) as caught:
            tags_in(photos(tmp_path, *EXPECTED), tmp_path / "a.xlsx")
        return str(caught.value)

    book = workbook(tmp_path / "a.xlsx", Old=[["1.jpg", "dog"]], New=[["1.jpg", "sofa"]])
    assert "The sheets 'Old', 'New'" in error()
    book["Old"]["B1"] = "=New!B1"
    book.save(tmp_path / "a.xlsx")
    assert "no value for the formula in B1" in error()
    book["Old"]["XFD9999"] = "stray"
    book.save(tmp_path / "a.xlsx")
    assert "limit of 5 million cells" in error()
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as file:
        file.writestr("sheet.xml", bytes(101 * 10**6))
    assert "limit of 100 MB" in error()
    (tmp_path / "a.xlsx").write_text("image,tags")
    assert "Cannot read the workbook" in error()


NAMES = ["dog", "sofa", "hot dog", "Zèbre", "train", "2", "10", "chair, office", "it's", "R&D"]
FILES = [f"{number}.jpg" for number in range(1, 7)]
ROUNDS = 300


def random_table(chance, tagging):
    """Its header, its rows, and the options that say how it is meant."""
    prefix = chance.choice(["", "", "./", "/mnt/set/", "C:\\me\\"])
    suffix = chance.choice([".jpg", ""])
    tagging = {prefix + file.replace(".jpg", suffix): tags for file, tags in tagging.items()}
    classes = sorted({name for tags in tagging.values() for name in tags})
    yes, no = chance.choice([(1, 0), (1, -1), ("x", ""), (True, False), (1.0, 0.0), ("yes", "no")])
    heading, separator = chance.choice(["tags", "Label", "Inhalt"]), None
    shape = chance.choice(["joined", "listed", "long", "answered", "flags"])
    headings = columns = [heading]
    if shape == "joined":
        separator = chance.choice([";", "|", "; "])
        rows = [[file, separator.join(tags)] for file, tags in tagging.items()]
    elif shape == "listed":
        write = chance.choice([json.dumps, repr, lambda tags: json.dumps(dict(choices=tags))])
        rows = [[file, write(tags)] for file, tags in tagging.items()]
    elif shape == "long":
        separator = ";"
        rows = [[file, name] for file, tags in tagging.items() for name in tags or [""]]
    elif shape == "answered":
        separator, headings = ";", [heading, chance.choice(["present", "Confidence", "seen"])]
        rows = [[f, n, yes if n in tags else no] for f, tags in tagging.items() for n in classes]
    else:
        headings = columns = classes
        rows = [[f, *(yes if n in tags else no for n in classes)] for f, tags in tagging.items()]
    chance.shuffle(rows)
    header = [chance.choice(["image", "file_name", "Bild"]), *headings]
    options = ReadOptions(header[0], columns, separator)
    for extra in chance.sample(["id", "age", "town"], chance.choice([0, 0, 1, 2])):
        header.append(extra)
        for number, row in enumerate(rows, 1):
            row.append(dict(id=number, age=chance.randint(2, 9), town=f"Town {number % 4}")[extra])
    order = chance.sample(range(len(header)), len(header))
    return [[row[place] for place in order] for row in [header, *rows]], options


def save(chance, rows, folder):
    path = folder / chance.choice(["tags.csv"] * 4 + ["tags.jsonl", "tags.xlsx"])
    if path.suffix == ".xlsx":
        workbook(path, Tags=rows)
    elif path.suffix == ".jsonl":
        entries = [json.dumps(dict(zip(rows[0], row, strict=True))) for row in rows[1:]]
        path.write_text("\n".join(entries))
    else:
        text = io.StringIO()
        csv.writer(text, delimiter=chance.choice(",;\t")).writerows(rows)
        path.write_bytes(text.getvalue().encode(chance.choice(["utf-8", "utf-8-sig"])))
    return path


def test_a_random_table_is_read_as_it_was_meant_or_refused(tmp_path):
    data, read = photos(tmp_path / "photos", *FILES), 0
    for seed in range(ROUNDS):
        chance = random.Random(seed)
        # Only a list or an option can keep a comma in a name.
        explicit = chance.random() < 0.3
        names = chance.sample([name for name in NAMES if explicit or "," not in name], 3)
        tagging = {file: chance.sample(names, chance.randint(0, 2)) for file in FILES}
        tagging[FILES[0]] = tagging[FILES[0]] or names[:1]
        rows, options = random_table(chance, tagging)
        try:
            path = save(chance, rows, tmp_path)
            found = read_collection(data, path, options=options if explicit else ReadOptions())
        except InputError:
            continue
        if not found.problems:
            tags = {r.image.name: {found.classes[tag] for tag in r.tags} for r in found.training}
            assert tags == {file: {*own} for file, own in tagging.items()}, (seed, rows)
            read += 1
    assert read > ROUNDS / 2
