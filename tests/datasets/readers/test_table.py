import unicodedata

import pytest

from ipm_wsss.datasets.readers import read_collection
from ipm_wsss.errors import InputError
from support import photos, tags_in

EXPECTED = {"a.jpg": ["dog", "sofa"], "b.jpg": ["dog"], "sub/c.png": []}


@pytest.fixture
def read(tmp_path):
    def with_table(text, *names, encoding="utf-8"):
        (tmp_path / "tags.csv").write_bytes(text.encode(encoding))
        return tags_in(photos(tmp_path / "photos", *names or EXPECTED), tmp_path / "tags.csv")

    return with_table


@pytest.mark.parametrize(
    "text",
    [
        "image,tags\na.jpg,dog;sofa\nb.jpg,dog\nsub/c.png,\n",
        "image,tag\na.jpg,dog\nb.jpg,dog\na.jpg,sofa\nsub/c.png,\n",
        "image,dog,sofa\na.jpg,1,1\nb.jpg,1,0\nsub/c.png,0,0\n",
        "image,dog,sofa,Notes\na.jpg,1.0e+00,1,nice\nb.jpg,1,0\nsub/c.png,0,0\n",
        "image;sofa;dog\na.jpg;1,0;TRUE\nb.jpg;;x\nsub/c.png;0;no\n",
        "image\ttags\na.jpg\tdog;sofa\nb.jpg\tdog\nsub/c.png\n",
        'image;tags\na.jpg;"dog;sofa"\nb.jpg;dog\nsub/c.png;\n',
        "image;tags\na.jpg;dog;sofa\nb.jpg;dog\nsub/c.png;\n",
        'image,tags\na.jpg,"dog, sofa"\nb.jpg,dog\nsub/c.png,background\n',
        "image,tags\na.jpg,dog,sofa\nb.jpg,dog\nsub/c.png\n",
        "\ufeffImage , Tags\r\n\r\n A.JPG , Dog ; sofa;\r\n,\r\nb,dog\r\nsub\\c, \r\n",
        "My photos, 2024\n\nimage,tags\nb.jpg,dog\nc,\n./a.jpg,sofa;dog\n",
        "sep=;\nBild;Inhalt\na.jpg;dog|sofa\nb.jpg;dog\nsub/c.png;\n",
        "a.jpg,dog;sofa\nb.jpg,dog\nsub/c.png,\n",
        "tags,notes,file\ndog;sofa,nice,a.jpg\ndog,,b.jpg\n,dark,sub/c.png\n",
        "image,tag 1,tag 2\na.jpg,dog,sofa\nb.jpg,dog,\nsub/c.png,,\n",
        ",image,tags\n0,a.jpg,\"['dog', 'sofa']\"\n1,b.jpg,['dog']\n2,sub/c.png,[]\n",
        "image,tags\nC:\\me\\photos\\a.jpg,dog;sofa\nimage,tags\nphotos/b.jpg,dog\nsub/c.png,\n",
    ],
)
def test_tables_as_people_save_them(read, text):
    assert read(text) == EXPECTED


def test_names_are_opaque(read):
    decomposed = unicodedata.normalize("NFD", "café.jpg")
    names = ["IMG 01.v2.PNG", "a/1.jpg", "b/1.jpg", "007.jpg", "7.jpg", decomposed]
    typed = ["IMG\xa001.v2", "a/1", "b\\1.jpg", "007", "7", "café"]
    rows = "".join(f"{name},tag_{number}\n" for number, name in enumerate(typed))
    expected = {name: [f"tag_{number}"] for number, name in enumerate(names)}
    assert read(f"image,tags\n{rows}", *names) == expected


def test_flags_are_not_taken_for_images_named_0_and_1(read):
    text = "dog,sofa,image\n1,0,0\n0,1,1\n1,1,2\n"
    expected = {"0.jpg": ["dog"], "1.jpg": ["sofa"], "2.jpg": ["dog", "sofa"]}
    assert read(text, *expected) == expected


def test_a_comma_can_be_part_of_a_name(read):
    text = 'image,tags\na.jpg,"chair, office;dog"\n'
    assert read(text, "a.jpg") == {"a.jpg": ["chair, office", "dog"]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "No cell"),
        ("image,tags\na.jpg,\n", "No image has a tag"),
        ("image,tags\nx.jpg,dog\na.jpg,dog\ny,dog\n", "(?s)2 problems.*line 2.*x.jpg.*line 4.*'y'"),
        ("x.jpg,dog\na.jpg,dog\n", "line 1.*x.jpg"),
        ("image,dog,sofa\na.jpg,1,2\nb.jpg,1,0\n", "line 2: '2' under 'sofa'"),
        ("image,dog,sofa\na.jpg,1,0,1\n", "line 2: '1' has no heading"),
        ("image,dog\na.jpg,1\nb.jpg,0\nsub/c.png,l\n", "line 4: 'l' under 'dog'"),
        ("image,label\na.jpg,1\nb.jpg,0\n", "all 0 or 1"),
        ("image,animal,place\na.jpg,dog,park\n", "Which of the columns"),
        ("image,tags,notes\na.jpg,dog,sofa,nice\n", "line 2 has more cells"),
        ('image,tags\na.jpg,"dog\nb.jpg,dog\n', "line 2: a quotation mark"),
        ("image,tags\na.jpg," + ";".join(f"c{n}" for n in range(255)), "255 classes"),
    ],
)
def test_a_doubtful_table_is_refused_with_its_cause(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252"])
def test_other_encodings_are_refused(read, encoding):
    with pytest.raises(InputError, match="Save it as UTF-8"):
        read("image,tags\na.jpg,zèbre\n", encoding=encoding)


def test_a_table_over_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "tags.csv").open("wb") as file:
        file.truncate(101 * 10**6)
    with pytest.raises(InputError, match="limit of 100 MB"):
        tags_in(photos(tmp_path, "a.jpg"), tmp_path / "tags.csv")


@pytest.mark.parametrize("name", ["../secret.jpg", "photos/../secret.jpg", "{}/secret.jpg"])
def test_a_path_cannot_leave_the_folder(read, tmp_path, name):
    photos(tmp_path, "secret.jpg")
    with pytest.raises(InputError, match=r"has no image.*secret"):
        read(f"image,tags\na.jpg,dog\n{name.format(tmp_path)},dog\n")


def test_two_images_for_one_mask_are_both_named(read):
    with pytest.raises(InputError, match=r"a\.jpg and .*a\.png would share"):
        read("image,tags\na.jpg,dog\na.png,dog\n", "a.jpg", "a.png")


def test_a_name_that_fits_two_images_is_refused(read):
    with pytest.raises(InputError, match=r"could be a/1\.jpg, b/1\.jpg"):
        read("image,tags\n1.jpg,dog\n", "a/1.jpg", "b/1.jpg")


def test_an_image_without_a_row_is_left_out_and_named(read, tmp_path):
    assert read("image,tags\na.jpg,dog\n") == {"a.jpg": ["dog"]}
    (note,) = read_collection(tmp_path / "photos", tmp_path / "tags.csv").notes
    assert "b.jpg, sub/c.png" in note
