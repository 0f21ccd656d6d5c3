"""Written forms must give the phones of the words that a person says for them."""

# ruff: noqa: RUF001 (these characters are meant, not look-alikes of ASCII)

import subprocess
import sys

import pytest

from hmmvc_core.labels.frontend import label_text

ENGLISH = """
It costs $500. | it costs five hundred dollars
It costs £20. | it costs twenty pounds
We met at 8:00. | we met at eight o'clock
It was built in 1920. | it was built in nineteen twenty
After World War II we left. | after world war two we left
Henry VIII was king. | henry the eighth was king
Sam Hill Jr. spoke. | sam hill junior spoke
She lives at No. 5. | she lives at number five
I paid $3.50 for it. | i paid three dollars fifty cents for it
I paid $1 for it. | i paid one dollar for it
It costs €12. | it costs twelve euros
It costs $0.99. | it costs ninety nine cents
They raised $2.5 million. | they raised two point five million dollars
It costs £1,200. | it costs one thousand two hundred pounds
It costs ¥300. | it costs three hundred yen
Come at 10:30. | come at ten thirty
Come at 7:05. | come at seven oh five
Come at 9:15 p.m. today. | come at nine fifteen p m today
Come at 6 am. | come at six a-m
It was in 2005. | it was in two thousand and five
It was in 1900. | it was in nineteen hundred
It was in 2024. | it was in twenty twenty four
Songs of the 1980s. | songs of the nineteen eighties
Songs of the '60s. | songs of the sixties
On March 3, 1999 it rained. | on march third nineteen ninety nine it rained
On 4 July 1776 it rained. | on the fourth of july seventeen seventy six it rained
On Jan. 5 it rained. | on january fifth it rained
On 2021-06-15 it rained. | on the fifteenth of june twenty twenty one it rained
From 1914-1918 they fought. | from nineteen fourteen to nineteen eighteen they fought
He came 1st. | he came first
Her 22nd birthday. | her twenty second birthday
The 19th century. | the nineteenth century
We saw 1,000,000 stars. | we saw one million stars
We saw 12,345 stars. | we saw twelve thousand three hundred and forty five stars
We saw 101 dogs. | we saw one hundred and one dogs
Pi is 3.14. | pi is three point one four
Add 1/2 of it. | add one half of it
Add 3/4 of it. | add three quarters of it
It rose 50%. | it rose fifty percent
It rose 0.5%. | it rose zero point five percent
It was -5 outside. | it was minus five outside
It weighs 5 kg. | it weighs five kilograms
We ran 10 km. | we ran ten kilometers
We drove at 60 mph. | we drove at sixty miles per hour
It is 6 ft tall. | it is six feet tall
It holds 16 GB. | it holds sixteen gigabytes
Add 250 ml of milk. | add two hundred and fifty milliliters of milk
Dr. Lee came. | doctor lee came
Mr. and Mrs. Lee came. | mister and missus lee came
Prof. Lee came. | professor lee came
Go to St. Paul. | go to saint paul
Go down Baker St. today. | go down baker street today
We climbed Mt. Fuji. | we climbed mount fuji
Cats vs. dogs. | cats versus dogs
Fruit, e.g. pears. | fruit for example pears
Fruit, i.e. pears. | fruit that is pears
Pens, ink, etc. | pens ink et cetera
Smith & Sons Ltd. closed. | smith and sons limited closed
Elizabeth II was queen. | elizabeth the second was queen
Louis XIV was king. | louis the fourteenth was king
Chapter IV | chapter four
CHAPTER XII. | chapter twelve
Read Part III now. | read part three now
World War I ended. | world war one ended
Call 555-123-4567. | call five five five one two three four five six seven
Write to ann@example.com. | write to ann at example dot com
See pages 10-12. | see pages ten to twelve
A 10-year plan. | a ten year plan
So 2 + 2 = 4. | so two plus two equals four
I said no. 5 men left. | i said no five men left
Then I said, "I am 21, he's 30." | then I said I am twenty one he's thirty
In 44 BC he died. | in forty four b c he died
Told Henry I was late. | told henry i was late
We saw Rocky II twice. | we saw rocky two twice
It costs $5-$10. | it costs five dollars to ten dollars
It was 20°F. | it was twenty degrees fahrenheit
Add 2½ cups. | add two and a half cups
Capt. Cook met Lt. Col. Smith. | captain cook met lieutenant colonel smith
It is the next gen. | it is the next gen
It is #1. | it is number one
See Fig. 3 on p. 45. | see figure three on page forty five
It was 1920--or 1921?—he forgot. | it was nineteen twenty, or nineteen twenty one, he forgot
“‘It cost $500.’” | it cost five hundred dollars
It cost...'$500'. | it cost, five hundred dollars
Songs of the ’60s. | songs of the sixties
Due on 12/25/2023. | due on the twenty fifth of december twenty twenty three
Due on 1/2/2020. | due on the second of january twenty twenty
Due on 25/12/2023. | due on the twenty fifth of december twenty twenty three
Come 8:15-9:30. | come eight fifteen to nine thirty
Some ~50 came. | some about fifty came
A pre-1920 house. | a pre nineteen twenty house
Go to St Paul. | go to saint paul
Her Ph.D. thesis. | her PhD thesis
Henry VIII's wives. | henry the eighth's wives
Queen Elizabeth I died. | queen elizabeth the first died
It is 10 x 12 cm. | it is ten by twelve centimeters
<p>Tom &amp; <i>Ann</i> paid $5.</p> | tom and ann paid five dollars
Room № 5 has 20 ㎡. | room number five has twenty square meters
The US, NATO, and me. | the U.S., nato, and me
Some <strange> word. | some strange word
He said so.[1] | he said so
"""
MISREAD = """
It was 20°C. | it was twenty degrees celsius
A $5 bill. | a five dollar bill
See you Tue. | see you tuesday
Add 1 tsp salt. | add one teaspoon salt
"""
OTHERS = [
    ("en-gb", "Due on 1/2/2020.", "due on the first of february twenty twenty"),
    ("en-gb", "Due on 12/25/2023.", "due on the twenty fifth of december twenty twenty three"),
    ("de", "Er sagte: „3,50 €“—mehr nicht.", "Er sagte: drei Euro fünfzig, mehr nicht."),
    ("de", "Am 3. Mai kostet es 3,50 €.", "Am dritten Mai kostet es drei Euro fünfzig."),
    ("fr-fr", "M. Dupont part à 8h30.", "monsieur Dupont part à huit heures trente."),
    ("es", "El Sr. Pérez pagó 21 €.", "El señor Pérez pagó veintiún euros."),
    ("it", "Costa 5 €.", "Costa cinque euro."),
    ("ru", "Было 5 кг.", "Было пять килограммов."),
    ("tr", "2,50 TL", "iki lira elli kuruş"),
    ("nl", "Er zijn 12 katten.", "Er zijn twaalf katten."),
]


def sounds(text, language):
    return " ".join(phone for phone in label_text(text, language).phones if phone != "pau")


@pytest.mark.parametrize(
    ("language", "written", "said"),
    [("en-us", *line.split(" | ")) for line in ENGLISH.strip().splitlines()] + OTHERS,
)
def test_written_forms(language, written, said):
    assert sounds(written, language) == sounds(said, language)


@pytest.mark.xfail(strict=True, reason="The normaliser lacks these, as docs/text.md says.")
@pytest.mark.parametrize("line", MISREAD.strip().splitlines())
def test_forms_that_are_known_to_be_misread(line):
    written, said = line.split(" | ")
    assert sounds(written, "en-us") == sounds(said, "en-us")


def test_a_number_before_a_capital_ends_a_sentence_where_ordinals_have_dots():
    assert label_text("Mam 5. Potem 3. maja.", "pl").phones.count("pau") == 3


def test_an_apostrophe_within_a_word_is_a_letter():
    assert sounds("'Ka'a'", "letters") == "k a ʼ a"


def test_text_is_read_with_no_library_that_it_does_not_need():
    script = (
        "import sys\n"
        "from hmmvc_core.labels.frontend import label_text\n"
        "label_text('Ba ka.', 'letters')\n"
        "assert not {'phonemizer', 'espeakng_loader'} & set(sys.modules)\n"
        "label_text('Good morning, Tom.')\n"
        "assert 'damga' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
