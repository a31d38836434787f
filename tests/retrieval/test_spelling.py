import pytest

from support.retrieval import HYBRID, LESSONS, found, indexed, lesson, running

pytestmark = pytest.mark.anyio

LOOSE = [
    ("Rinse with dimethylformamide", "dimethyl"),
    ("Reverted in 4be450dde3b0273b", "4be450dd"),
    ("Driver 550.54.15 is stable", "550.54"),
    ("Seen in RUN42", "run 42"),
    ("Seen in RUN42", "run-42"),
    ("Seen in run-42", "RUN42"),
    ("A pause of 350us", "350 us"),
    ("A card with 24 GiB", "24GiB"),
    ("It took 3.5ms", "3.5 ms"),
    ("Pin it to v4.0.2", "4.0.2"),
    ("Pin it to 4.0.2", "v4.0.2"),
    ("Remove guava-27.0.1.jar", "27.0.1"),
    ("TLSHandshakeTimeout appears", "TLS"),
    ("parseXMLHeader fails", "xml header"),
    ("Call hipMemcpyAsync", "hipMemcpy"),
    ("Call flush_dirty_pages", "flushDirtyPages"),
    ("Call flushDirtyPages", "flush_dirty_pages"),
    ("문서를 만들었다", "만든다"),
    ("직렬화가 훨씬 빨랐다", "빠르다"),
    ("재현이 어려웠습니다", "어렵다"),
    ("로그가 너무 컸다", "크다"),
    ("화면이 깨져요", "깨진다"),
    ("전원이 꺼졌다", "꺼짐"),
    ("무거운 라이브러리", "무겁다"),
]
SLIPS = [
    ("Use the profiler", "porfiler", "profiler"),
    ("Use the profiler", "proflier use", "profiler use"),
    ("Use the profiler", "profilker", "profiler"),
    ("Use the profiler", "prfiler", "profiler"),
    ("Use the profiler", "ㅔ개랴ㅣㄷㄱ", "profiler"),
    ("컨테이너를 띄웠다", "콘테이너", "컨테이너"),
    ("컨테이너를 띄웠다", "zjsxpdlsjfmf", "컨테이너를"),
    ("꼬리 지연이 길다", "Rhfl wldus", "꼬리 지연"),
]


@pytest.mark.parametrize(("text", "query"), LOOSE)
async def test_a_word_is_found_as_people_type_it(text, query):
    retrieval = indexed(*LESSONS.values(), lesson("wanted", text))
    ranking = await retrieval.search(query, mode="legacy")
    assert (ranking.hits[0].id, ranking.corrected) == ("wanted", None)


@pytest.mark.parametrize(("text", "typed", "meant"), SLIPS)
async def test_a_slip_is_corrected_and_reported(text, typed, meant):
    retrieval = indexed(*LESSONS.values(), lesson("wanted", text))
    ranking = await retrieval.search(typed, mode="legacy")
    assert (ranking.hits[0].id, ranking.corrected) == ("wanted", meant)
    retrieval.apply([], ["wanted"])
    assert (await retrieval.search(typed, mode="legacy")).corrected is None


@pytest.mark.parametrize("mode", ["legacy", HYBRID])
@pytest.mark.parametrize(
    ("query", "loose"),
    [
        ("sched", "scheduler"),
        ("부산", "부산대"),
        ("부산 장비", "부산대 장비"),
        ("16GB", "16 GB"),
        ("16 GB", "16GB"),
        ("느리다", "느렸다"),
        ("read_ahead", "readAhead"),
    ],
)
async def test_an_exact_match_outranks_a_loose_one_said_often(endpoint, mode, query, loose):
    exact = lesson("exact", f"{query}. " + "Owls hunt voles at night. " * 20)
    lessons = [exact, lesson("loose", f"{loose}, " * 4, title=loose)]
    async with running(endpoint.settings, lessons) as retrieval:
        assert await found(retrieval, query, mode) == ["exact", "loose"]


@pytest.mark.parametrize("query", ["4.0.3", "2.0.4", "RUN43", "모뎀", "sourdough bread starter"])
async def test_a_near_miss_that_means_something_else_finds_nothing(query):
    retrieval = indexed(lesson("one", "RUN42 with 4.0.2 and 3 runs would break 모델"))
    assert await found(retrieval, query) == []


async def test_a_source_finds_the_lessons_that_rest_on_it_first():
    url, kept, checked = "https://example.org/papers/paging.pdf", "a1" * 32, "b2" * 32
    cited = {"citation": "A paper", "url": url, "source_sha256": kept}
    retrieval = indexed(
        lesson("rests", "x " * 300, citations=[cited], verifications=[{"source_sha256": checked}]),
        lesson("mentions", f"{url} {kept} {checked}", title=f"{url} {kept} {checked}"),
    )
    for query in (url, f"{url}#page=3", url.replace("https", "http"), kept, checked.upper()):
        assert await found(retrieval, query) == ["rests", "mentions"], query
    assert (await retrieval.search_symptom(url, mode="legacy")).hits[0].id == "rests"


async def test_the_note_of_a_relation_is_searched():
    related = lesson("one", "x", relations=[{"to_lesson": "two", "note": "Both drop walruses"}])
    assert await found(indexed(related), "walrus") == ["one"]


async def test_a_wordy_korean_paraphrase_is_not_taken_for_chance():
    query = "어제부터 이상하게도 생중계를 보던 시청자들이 플레이어에서 튕긴다고 난리라서 "
    query += "까닭을 찾아보려고요"
    assert (await found(indexed(*LESSONS.values()), query))[0] == "video_herd"
