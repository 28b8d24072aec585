import pytest
from support import fails, flaws, load, objects, one, plain_picture, rows, write_files

HEADER = "filename,class,xmin,ymin,xmax,ymax\n"


def read(db, folder, text, **others):
    load(db, write_files(folder, {"t.csv": text, "a.png": plain_picture(), **others}) / "t.csv")


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "a.png,dog,10.5,5,30,25",
        HEADER + "a.png,dog,10.5,5,30,25\nTotal,,10.5,5,30,25",
        'Boxes, "final\n\n' + HEADER + ",,,,,\n\n a.png , dog ,10.5,5,30,25,\n" + HEADER,
        "sep=;\nFile Name;Label;X Min;Y Min;X Max;Y Max\na.png;dog;10,5;5;30,000;25",
        "ymax\txmax\tymin\txmin\tCLASS\tIMAGE\n25\t30\t5\t10.5\tdog\ta.png",
        '"image","label","x","y","width","height"\n"a.png","dog","10,5","5","19,5","20"',
        "image,label,x,y,w,h,width,height\na.png,dog,10.5,5,19.5,20,100,50",
        "image,label,x1,y1,x2,y2\na.png,dog,10.5,5,30,25",
        "image,label,x0,y0,x1,y1\na.png,dog,10.5,5,30,25",
        "image,class_id,class_name,x_center,y_center,w,h\na.png,3,dog,.2025,.3,.195,.4",
        "ImageID,Source,LabelName,Confidence,XMin,XMax,YMin,YMax\na,xclick,dog,1,.105,.3,.1,.5",
    ],
)
def test_headers_separators_and_numbers(db, tmp_path, text):
    read(db, tmp_path, text)
    assert (objects(db), flaws(db)) == ([("a.png", "dog", 10.5, 5, 19.5, 20)], "")
    assert rows(db, "SELECT score, source FROM scene_objects") == [(None, None)]


@pytest.mark.parametrize(
    ("cells", "right"),
    [('0.5,0,"1,234",9', 1234), ('"0,5",0,"1,234",9', 1.234), ('"0,5",0,"1.234,5",9', 1234.5)],
)
def test_other_cells_settle_what_a_comma_means(db, tmp_path, cells, right):
    read(db, tmp_path, f"{HEADER}a.png,dog,{cells}")
    assert one(db, "SELECT x + w FROM scene_region") == pytest.approx(right)


def test_open_images_codes_groups_and_absent_labels(db, tmp_path):
    text = (
        "ImageID,LabelName,Confidence,XMin,XMax,YMin,YMax,IsGroupOf,IsInside\n"
        "a,/m/01,1,0,1,0,1,1,0\na,/m/02,0,,,,,,\n"
    )
    read(db, tmp_path, text, **{"class-descriptions.csv": "/m/01,Dog\n/m/02,Cat\n"})
    assert rows(db, "SELECT label, crowd FROM scene_objects") == [("Dog", 1)]
    assert one(db, "SELECT attributes FROM scene_region") == '{"IsInside":0}'
    assert "'Cat' is marked as absent" in flaws(db)


def test_tags_scores_and_splits(db, tmp_path):
    read(db, tmp_path, "image,label,score,split\na.png,NA,,Valid\na.png,sea,1,\n")
    assert rows(db, "SELECT label, score, split FROM scene_objects") == [
        ("NA", None, "val"),
        ("sea", 1, "val"),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a.png,dog,1,2,3,4\n", "has no header"),
        ("image,label,xmin,ymin,xmax\n", "does not give a whole box"),
        ('image,label,bbox\na.png,dog,"[1,2,3,4]"', "does not give a whole box"),
        ("image,label,label\n", "two columns named 'label'"),
        (f"Title\n{HEADER}a.png,dog,1,5,2,3,4\n", "line 3: it has 7 cells, and the header has 6"),
        (f'{HEADER}a.png,"two\nlines",1,2,3,4\na.png,dog,1,2,3,four', "line 4: its ymax, 'four'"),
        (f"{HEADER}a.png,dog,1,2,3,", "only 3 of its four numbers"),
        (f'{HEADER}a.png,dog,1,2,"1,234",4', "'1,234', may have decimals or thousands"),
        (f'{HEADER}a.png,"dog,1,2,3,4', "line 2: a quote is never closed"),
        (f"{HEADER},dog,1,2,3,4", "names no image"),
        ("image,label,split\na.png,dog,train\na.png,cat,val", "split val here, and train"),
    ],
)
def test_broken_and_ambiguous_tables(db, tmp_path, text, cause):
    with fails("t.csv'.*" + cause):
        read(db, tmp_path, text)
