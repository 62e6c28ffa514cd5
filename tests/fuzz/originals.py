"""Small sound files of every kind that Pickwell reads. Each is a dict of file names and their bytes."""

import json

from tests.catalog.samples import FILES


def _files(texts):
    return {name: text.encode() for name, text in texts.items()}


def _json(value):
    return json.dumps(value, indent=0)


FOLDER = _files({name: text for name, text in FILES.items() if not name.startswith("help/")})
PARTS = {name: data for name, data in FOLDER.items() if name.startswith("parts/")}

PRIOR = _files(
    {
        "prior.toml": """\
[nodes.keen]
states = ["no", "yes"]
weights = [3, 1.5]
[nodes.use]
states = ["office", "games"]
given = ["keen"]
weights = [1, 1]
when."yes" = [0, 9]
[nodes.cpu]
by = "socket"
states = ["AM5", "LGA1700"]
given = ["use", "keen"]
when."*, no|yes" = [1, 2]
when."games, yes" = [5, 0]
"""
    }
)

HELP = _files(
    {
        "help/dictionary.toml": 'note = "Sample."\n'
        '[terms]\nsocket = ["AM5", "pin grid"]\nprocessor = ["CPU"]\n',
        "help/sockets.md": """\
+++
title = "Which socket?"
terms = ["socket", "processor"]
featured = 1
questions = ["Does my CPU fit?"]
keywords = ["mount"]
+++
A **socket** holds the [processor](cpu.md#top). See <https://shop.example/a>.

| Socket | Pins |
|---|--:|
| `AM5` | 1718 |
""",
        "help/cpu.md": '+++\ntitle = "Processors"\nterms = ["CPU"]\n+++\n# Cores\n\n1. More is faster.\n',
    }
)

PRICES = _files(
    {
        "prices.csv": "Week 12\nSKU;Price excl. VAT;Stock;Lead time;Shop id\n"
        '007;"1.099,50 €";10+;2-4 days;11\n'
        "c2;89;out of stock;3;12\nunknown;on request;;;\n"
    }
)

SALES = _files(
    {
        "columns.csv": "order,date,status,use,cpu,board,card\n"
        "1,2026-03-14 10:30,paid,games,007,b1,none\n"
        "2,14 March 2026,paid,office,Two,b2,g1\n3,46000,cancelled,office,old,,\n",
        "lines.csv": "order number,date,sku,quantity,attribute\n#11,14/03/2026,c2,2,\n,,b2,2,\n"
        "12,15/03/2026,007,1,cpu\n12,15/03/2026,shipping,1,\n",
    }
)

XCSP = _files(
    {
        "model.xml": """\
<?xml version="1.0" encoding="UTF-8"?>
<instance>
<presentation name="Car" type="CSP"/>
<domains><domain name="D">-1 1..3</domain><domain name="E">0 1</domain></domains>
<variable name="a" domain="D"/>
<variable name="b" domain="E"/>
<variable name="c" domain="E"/>
<relation name="R" nbTuples="3" semantics="supports">1 0|2 1|-1 1</relation>
<relation name="S" semantics="conflicts">0 0</relation>
<constraint name="X" arity="2" scope="a b" reference="R"/>
<constraint name="Y" scope="b c" reference="S"/>
</instance>
"""
    }
)

_RECORDS = {
    "CPU": {
        "socket": "AM5", "microarchitecture": "Zen 4", "cores": {"total": 8, "threads": 16},
        "clocks": {"performance": {"base": 3.8, "boost": 5.3}},
        "specifications": {"tdp": 65, "includesCooler": True, "memory": {"types": ["DDR5"]}},
    },
    "Motherboard": {
        "socket": "AM5", "chipset": "B650", "form_factor": "ATX", "storage_devices": {"sata_6_gb_s": 4},
        "memory": {"max": 128, "ram_type": "DDR5", "slots": 4},
        "m2_slots": [{"size": "2280", "key": "M", "interface": "PCIe 4.0 x4"}],
    },
    "RAM": {"ram_type": "DDR5", "speed": 6000, "capacity": 32, "modules": {"quantity": 2, "capacity_gb": 16}},
    "GPU": {
        "chipset": "Chip 1", "length": 300, "tdp": 200, "memory": 12, "core_count": 5000,
        "core_boost_clock": 2500, "total_slot_width": 2.5, "power_connectors": {"pcie_8_pin": 2},
    },
    "PCCase": {"max_video_card_length": 320, "supported_motherboard_form_factors": ["ATX"]},
    "CPUCooler": {"cpu_sockets": ["AM5"], "water_cooled": False, "height": 150},
    "PSU": {"wattage": 650, "form_factor": "ATX", "connectors": {"pcie_6_plus_2_pin": 4}},
    "Storage": {"capacity": 1000, "type": "SSD", "form_factor": "M.2-2280", "interface": "M.2 PCIe 4.0 X4"},
}  # fmt: skip
OPENDB = _files(
    {
        f"open-db/{folder}/a.json": _json(
            {
                "opendb_id": "a",
                "metadata": {"name": "Part", "releaseYear": 2023, "part_numbers": ["A1"]},
                **record,
            }
        )
        for folder, record in _RECORDS.items()
    }
)

_RATED = [(user, film, 1 + (user + film) % 5) for user in (1, 2, 3) for film in (1, 2, 3) if user != film]
MOVIELENS = [
    _files(
        {
            "movies.csv": "movieId,title,genres\n"
            '1,"Fly, The (1986)",Horror|Sci-Fi\n2,Up (Oben) (2009),Comedy\n3,M,\n',
            "priors.csv": "movieId,average,votes,rank,plot\n"
            "1,7.5,900,2,A man becomes a fly\n2,8,10,1,A house can fly\n",
            "links.csv": "movieId,imdbId\n1,0091064\n",
            "ratings.csv": "userId,movieId,rating,timestamp\n"
            + "".join("{},{},{},964982703\n".format(*r) for r in _RATED),
        }
    ),
    _files(
        {
            "movies.dat": "1::Fly, The (1986)::Horror\n2::Up (2009)::Comedy\n3::M (1931)::Crime\n",
            "ratings.dat": "".join("{}::{}::{}::978300760\n".format(*row) for row in _RATED),
        }
    ),
    _files(
        {
            "u.item": "".join(f"{n}|Film {n} (1995)|01-Jan-1995|||1{'|0' * 18}\n" for n in (1, 2, 3)),
            "u.data": "".join("{}\t{}\t{}\t881250949\n".format(*row) for row in _RATED),
        }
    ),
]

EXPORTS = _files(
    {
        "ratings.csv": "Date,Name,Year,Rating\n2024-01-31,Alien,1979,4.5\n2024-02-01,Amélie,2001,\n",
        "imdb.csv": "Const,Your Rating,Date Rated,Title,Original Title,Title Type,Year\n"
        "tt0073195,8,2023-05-06,Jaws,Jaws,Movie,1975\ntt1,3,2023-05-07,A show,,TV Series,2001\n",
    }
)

OPML = _files(
    {
        "feeds.opml": '<?xml version="1.0"?>\n<opml version="2.0"><body>\n<outline text="Food &amp; drink">\n'
        '<outline title="Cocoa" xmlUrl="https://cocoa.example:8443/feed?a=1" htmlUrl="https://cocoa.example"/>\n'
        '</outline>\n<outline xmlUrl="feed://copper.example/rss"/>\n</body></opml>'
    }
)

FEEDS = _files(
    {
        "rss": '<?xml version="1.0" encoding="utf-8"?>\n'
        '<rss version="2.0"><channel><title>News</title>\n'
        "<link>https://news.example/</link><ttl>60</ttl>\n"
        "<item><title>Cocoa &amp; beans</title><guid>1</guid>\n"
        '<link>/a?b=1</link><enclosure url="https://news.example/a.mp3" length="12"/>\n'
        '<description><![CDATA[<p>Prices <a href="../b">climb</a></p>]]></description>\n'
        "<pubDate>Mon, 01 Jan 2024 10:00:00 +0100</pubDate></item></channel></rss>",
        "atom": '<feed xmlns="http://www.w3.org/2005/Atom" xml:base="https://news.example/">\n'
        "<title>News</title>\n"
        '<entry><id>tag:a,2024:1</id><title type="html">Copper</title><link href="a" rel="alternate"/>\n'
        "<updated>2024-01-01T10:00:00Z</updated>\n"
        '<content type="xhtml"><div><b>Ore</b></div></content></entry></feed>',
        "json": _json(
            {
                "title": "News",
                "home_page_url": "https://news.example/",
                "items": [
                    {
                        "id": 1,
                        "url": "https://news.example:80/a",
                        "title": "Tin",
                        "content_html": "<p>Tin</p>",
                        "date_published": "2024-01-01T10:00:00+01:00",
                    },
                    {"id": "2", "content_text": "No title"},
                ],
            }
        ),
    }
)

_ARTICLES = [
    {"date": f"1987-03-0{day}", "topics": [topic], "title": topic, "body": f"{words} on day {day}"}
    for day in range(1, 5)
    for topic, words in (("cocoa", "Cocoa beans harvest"), ("copper", "Copper ore smelter"))
]
CORPORA = _files(
    {
        "corpus.jsonl": "\n".join(map(json.dumps, _ARTICLES)),
        "corpus.json": _json(_ARTICLES),
        "corpus.csv": "date,topics,body\n"
        + "".join("{date},{title},{body}\n".format(**a) for a in _ARTICLES),
    }
)

SHARED_ARTICLE = _json(
    {
        "url": "https://news.example:80/tin?a=1",
        "title": "Tin prices climb",
        "text": "Smelters pay more for ore.",
        "source": "News",
        "published": "2024-01-01T10:00:00+01:00",
        "sample": False,
    }
).encode()
