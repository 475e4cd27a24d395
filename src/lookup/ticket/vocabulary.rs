//! The English words by which a ticket shows what a number is. Each list is in lower case.

/// A list of words with a space between each two.
pub struct Words(&'static str);

impl Words {
    pub fn has(&self, word: &str) -> bool {
        let mut words = self.0.split(' ');
        words.any(|listed| listed.eq_ignore_ascii_case(word))
    }

    /// Returns whether the word is on the list, or is the plural of one that is.
    pub fn has_noun(&self, word: &str) -> bool {
        self.0.split(' ').any(|noun| is_form_of(word, noun))
    }
}

/// Returns whether a word is this noun or its plural. Both must be in lower case.
pub fn is_form_of(word: &str, noun: &str) -> bool {
    if matches!(word.strip_prefix(noun), Some("" | "s" | "es")) {
        return true;
    }
    let stem = noun.strip_suffix('y');
    stem.is_some() && stem == word.strip_suffix("ies")
}

/// These show that a text has sentences, and are never what a number counts.
pub const COMMON: Words = Words(
    "a about after again all also am an any are as at be because been before both but by can \
     could dear deleted did do does erased exist exists for from gone had has have he hello her hi \
     his i if in into is it its me missing my no not now on our please regards removed see seems \
     she should shows since so still thank thanks that the their them there these they this those \
     to too us was we were what when where which why will with would yet you your",
);

pub const CONJUNCTIONS: Words = Words("and or nor plus");

/// These say that what follows is an ID.
pub const ID: Words = Words("id ids uid uuid guid identifier identifiers");

/// These may stand between an entity type and its ID, but say nothing by themselves.
pub const NUMBER: Words = Words("no nos nr num number numbers ref reference");

/// These may stand beside a word for an ID, as in `the order with ID 45` or `my ID is 45`.
pub const LINKS: Words = Words("is are was were with");

/// These are the keys under which a record gives its own entity type.
pub const TYPE_KEYS: Words = Words("type entity kind object");

/// A ticket and a dataset often have different ones of these for the same thing.
pub const SYNONYMS: [Words; 2] = [
    Words("user customer account member client"),
    Words("doc document"),
];

/// These have numbers of their own, which say nothing of an entity of another type.
pub const NUMBERED_THINGS: Words = Words(
    "account apartment apt article attempt booking box bug case chapter client code comment \
     customer doc document error ext file floor group http incident invoice issue item job line \
     member message option order org page payment pin po point port post postcode pr product \
     project question receipt refund request room row section shipment sku status step \
     subscription suite task team tenant ticket tracking transaction unit user zip",
);

pub const VERSION: Words = Words("version v build release ios android windows chrome firefox");

pub const PHONE: Words = Words(
    "call called calling cell dial fax hotline mob mobile ph phone reach ring sms tel telephone \
     text whatsapp",
);

pub const MONEY: Words =
    Words("amount balance billed charged cost costs fee owe paid pay price refunded total worth");

pub const QUANTITY: Words = Words("count qty quantity");

pub const CURRENCIES: Words = Words(
    "usd eur gbp chf cad aud jpy inr sek nok dkk dollar dollars euro euros pound pounds cent \
     cents bucks percent $ € £ ¥ ₹ %",
);

pub const DURATIONS: Words = Words("sec ms minute min hour hr day night week wk month year yr");

/// These may stand between a number and its duration, as in `3 working days`.
pub const KINDS_OF_DAY: Words = Words("business working calendar full");

pub const CLOCK: Words = Words("am pm a.m p.m o'clock");

pub const MONTHS: Words = Words(
    "january february march april june july august september october november december jan feb \
     mar apr jun jul aug sep sept oct nov dec",
);

/// After a number, these make it a count, as a plural noun does.
pub const COUNTED: Words = Words("of more other new different people kb mb gb kg km");

/// Before an entity type, these make it a verb or a tally: `to order 3`, `total orders: 3`.
pub const VERB_LEADS: Words = Words("to i we they please");
pub const TALLY_LEADS: Words = Words("total many");

/// A word between one of each of these is asked about, as in `is 45 deleted?`.
pub const QUESTION_STARTS: Words = Words("is was has does");
pub const QUESTION_ENDS: Words = Words("deleted gone removed erased been still exist");

/// After a number, these make it a count even where an entity type stands before it.
pub const UNITS: Words = Words("seconds times items units pieces pcs copies boxes packs");

/// Before a number, these make it a count.
pub const ESTIMATES: Words = Words("over around approximately roughly nearly almost than least");

/// With one of each of these before it, a number is a phone number: `me on`, `us at`.
pub const CALLED: Words = Words("me us him them");
pub const CALLED_AT: Words = Words("on at");

/// A line that starts with one of these is followed by a signature.
pub const SIGN_OFFS: Words = Words("thanks thank regards best kind sincerely cheers yours");

/// Before `number`, these make it a phone number.
pub const OWNERS: Words = Words("my our his her their your");

/// Beside `OWNERS`, these start a noun phrase.
pub const ARTICLES: Words = Words("a an the");

/// These often stand before an ID, and are neither a name nor what the ID is the number of.
pub const INTRODUCTIONS: Words = Words(
    "check checking confirm verify delete deleting remove removing erase purge cancel cancelled \
     find search try lookup up investigate restore re regarding concerning including especially \
     whether like namely just only then maybe between under of ordered placed",
);

/// After an ID, these end in `s` but are nothing that it counts.
pub const UNCOUNTED: Words = Words(
    "details status statuses contents particulars always perhaps appears needs looks remains \
     exists",
);

/// These follow one subject, so that the number before them is not the last of several.
pub const SINGULAR_VERBS: Words = Words("is was has does seems isn't wasn't doesn't");

/// These entity types are also verbs, which a quantity may follow.
pub const ALSO_VERBS: Words = Words(
    "order book file post list message record review report request return transfer invoice \
     purchase upload download",
);

pub const SUBJECTS: Words = Words("i we he she they who");

/// These are subjects only after a `MODALS` or `CLAUSE_STARTS` word: `did you`, `if you`.
pub const SUBJECTS_OR_OBJECTS: Words = Words("you me us");

pub const MODALS: Words = Words(
    "will would shall should can could may might must do does did cannot won't wouldn't can't \
     couldn't shouldn't don't doesn't didn't gonna wanna let help made",
);

/// A modal verb after one of these comes before its subject: `when will order 45 go?`.
pub const CLAUSE_STARTS: Words = Words("when why how where what if so but and or also please");

/// These may stand between a verb and what shows it to be one: `I will also order`.
pub const ADVERBS: Words = Words(
    "also just not only usually normally often always never then now still probably definitely \
     actually really even rather accidentally",
);

/// After one of these, `to` leads to a noun: `what happened to order 45?`.
pub const BEFORE_TO_NOUN: Words = Words(
    "happened happens happen happening regard regards respect reference relation related relates \
     relating refer refers referring pertaining access belong belongs belonging linked attached \
     added applied applies assigned change changes update updates addition response reply due \
     according similar link back as done",
);

/// After a number, these show it to be a quantity that someone wants.
pub const AFTER_QUANTITY: Words = Words("next instead each");

/// With a capital, these `COMMON` words may be a name or an initial.
pub const ALSO_NAMES: Words = Words("will a");
