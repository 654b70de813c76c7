//! One language's keywords, and its prose on built-ins, from `public/reference/builtins.txt`.

use rustc_hash::FxHashMap;
use shaderlens_model::Language;

#[derive(Clone, Default)]
pub struct Descriptions(FxHashMap<String, Vec<Description>>);

#[derive(Clone)]
pub(crate) struct Description {
    /// For a method, part of the name of the types that it is about.
    receiver: String,
    pub is_keyword: bool,
    /// The names of the parameters, in their brackets.
    pub parameters: String,
    pub sentence: String,
}

impl Descriptions {
    /// The file describes its own format.
    pub fn parse(text: &str, language: Language) -> Self {
        let letter = language.id().chars().next().unwrap_or(' ');
        let (mut all, mut is_keyword) = (Self::default(), false);
        for line in text.lines().filter(|line| !line.starts_with('#')) {
            let [names, parameters, sentence] =
                line.split(" |").map(str::trim).collect::<Vec<_>>()[..]
            else {
                is_keyword = if line.starts_with('[') { line == "[keywords]" } else { is_keyword };
                continue;
            };
            let mut applies = true;
            for word in names.split(' ') {
                if let Some(letters) = word.strip_suffix(':') {
                    applies = letters.contains(letter) || letter == 's' && letters.contains('h');
                } else if applies {
                    let (receiver, name) = word.split_once('.').unwrap_or(("", word));
                    let [receiver, parameters, sentence] =
                        [receiver, parameters, sentence].map(String::from);
                    let description = Description { receiver, is_keyword, parameters, sentence };
                    all.0.entry(name.into()).or_default().push(description);
                }
            }
        }
        all
    }

    /// Each name that is no keyword, after what its receiver's name holds if it is a method's.
    pub fn built_ins(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().flat_map(|(name, all)| {
            all.iter().filter(|it| !it.is_keyword).map(|it| (&*it.receiver, name.as_str()))
        })
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &String> {
        self.0.keys()
    }

    /// `owner` is the type that has a method.
    pub(crate) fn of(&self, name: &str, owner: Option<&str>) -> Vec<&Description> {
        let all = self.0.get(name).into_iter().flatten();
        let fits = |it: &&Description| match owner {
            None => it.receiver.is_empty(),
            // A combined sampler has the methods of its texture.
            Some(owner) => {
                !it.receiver.is_empty()
                    && owner.replace("Sampler", "Texture").contains(&it.receiver)
            }
        };
        all.filter(fits).collect()
    }
}

impl Description {
    pub fn parameter_names(&self) -> Vec<&str> {
        let list = self.parameters.strip_prefix('(').and_then(|it| it.strip_suffix(')'));
        list.unwrap_or_default().split(", ").filter(|it| !it.is_empty()).collect()
    }
}
