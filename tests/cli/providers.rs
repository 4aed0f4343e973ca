//! For any provider, `usdt gen` writes code that compiles, or names the line that is at fault.
//! `USDT_PROVIDERS=FIRST..END` chooses other seeds for the random ones.

use fastrand::Rng;
use regex::Regex;
use usdt_gen::{Error, ProviderFile};

use crate::sandbox::Sandbox;

const PLAIN_NAMES: &str = "a b c d e f g h item pair T size value type a_ a_enabled h_ arg0_";
const AWKWARD_NAMES: &str = "default int long const register struct class class_ new this template \
    typeof linux asm nullptr std bool true NULL SIZE_MAX size_t uint8_t uint64_t wchar_t u8 u32 i64 f64 \
    usize string cstr ptr str bytes self self_ Self crate super fn loop None Copy _ core types usdt max";
const BUILTINS: &str = "int,unsigned long,char,double,float,bool,u8,u32,i64,uint8_t,uint64_t,size_t,\
    string,ptr,const char *,void *,long long,unsigned";
const COMMENTS: [&str; 4] =
    ["# if the cache is full\n", "# include the size\n", "# a */ b /* c \\\n\n", "# ``` ??/\n\n"];

struct Generator {
    random: Rng,
    /// The provider's own types, as they are written where they are used.
    defined: Vec<String>,
}

impl Generator {
    fn pick(&mut self, list: &'static str, separator: char) -> &'static str {
        self.random.choice(Vec::from_iter(list.split(separator))).unwrap()
    }

    fn name(&mut self) -> &'static str {
        let list = if self.random.u8(..4) == 0 { AWKWARD_NAMES } else { PLAIN_NAMES };
        self.pick(list, ' ')
    }

    fn type_name(&mut self) -> String {
        match self.random.choice(&self.defined).cloned().filter(|_| self.random.bool()) {
            Some(own) => format!("{own}{}", self.pick(",,, *, **", ',')),
            None => self.pick(BUILTINS, ',').to_owned(),
        }
    }

    fn several(&mut self, most: usize, one: impl Fn(&mut Self) -> String) -> Vec<String> {
        (0..self.random.usize(1..=most)).map(|_| one(self)).collect()
    }

    fn declaration(&mut self) -> String {
        let (type_name, name) = (self.type_name(), self.name());
        match self.random.u8(..10) {
            0 => format!("{type_name} {name}[2]"),
            1 => format!("int (*{name})(int, {type_name})"),
            _ => format!("{type_name} {name}"),
        }
    }

    fn d_definition(&mut self) -> String {
        let (name, keyword) = (self.name(), self.pick("struct struct union", ' '));
        let fields = self.several(3, |this| this.declaration() + ";").join(" ");
        let values = self.several(2, |this| this.name().to_owned()).join(" = -1, ");
        let (text, used) = match self.random.u8(..8) {
            0 => (format!("{keyword} {name} {{ {fields} }}"), format!("{keyword} {name}")),
            1 => (format!("{keyword} {name} {{ {fields} int bits : 3; }}"), name.into()),
            2 => (format!("typedef {keyword} {{ {fields} }} {name}"), name.into()),
            3 => (format!("typedef struct {} {{ {fields} }} *{name}", self.name()), name.into()),
            4 => (format!("enum {name} {{ {values} }}"), format!("enum {name}")),
            5 => (format!("typedef {} {name}[3]", self.type_name()), name.into()),
            _ => (format!("typedef {} {name}", self.type_name()), name.into()),
        };
        self.defined.push(used);
        format!("{text};\n")
    }

    fn comment(&mut self) -> &'static str {
        COMMENTS.get(self.random.usize(..12)).unwrap_or(&"")
    }

    fn d(&mut self) -> String {
        let definitions = self.several(3, Self::d_definition).concat();
        let probes = self.several(3, |this| {
            let parameters = this.several(3, Self::declaration).join(", ");
            format!("{}probe {}({parameters});\n", this.comment(), this.name())
        });
        format!("{definitions}provider {} {{\n{}}};\n", self.name(), probes.concat())
    }

    fn table(&mut self, section: &str, name: &str) -> String {
        let rows = self.several(3, |this| format!("{} = '{}'\n", this.name(), this.type_name()));
        format!("{}[{section}.{name}]\n{}", self.comment(), rows.concat())
    }

    fn toml(&mut self) -> String {
        let structs = self.several(2, |this| {
            let name = this.name();
            let table = this.table("structs", name);
            this.defined.push(name.into());
            table
        });
        let probes = self.several(2, |this| {
            let name = this.name();
            this.table("probes", name)
        });
        format!("provider = '{}'\n{}{}", self.name(), structs.concat(), probes.concat())
    }
}

/// The header, and a function that fires each probe with values of the types that it asks for.
fn c_program(header: &str) -> String {
    let definition = Regex::new(r"(?m)^#define (\w+)\((usdt_arg.*|)\) \\\n\tdo \{((?:.*\\\n)*)");
    let declared = Regex::new(r"USDT_(?:DECLARED|WIDENED)_\(\d+, (.*), usdt_arg").unwrap();
    let calls = definition
        .unwrap()
        .captures_iter(header)
        .map(|probe| {
            let values =
                declared.captures_iter(&probe[3]).map(|one| format!("*({} *)usdt_", &one[1]));
            format!("if ({0}_ENABLED()) {0}({1});\n", &probe[1], Vec::from_iter(values).join(", "))
        })
        .collect::<String>();
    assert!(!calls.is_empty());
    format!("{header}\nvoid usdt_fire_(void *usdt_) {{\n{calls}}}\n")
}

/// Compiles all that is generated for each `(extension, text)`, and counts C's and Rust's.
fn compile_what_is_generated(
    providers: impl Iterator<Item = (&'static str, String)>,
) -> [usize; 2] {
    let (sandbox, mut c_files, mut modules) = (Sandbox::new(), Vec::new(), Vec::new());
    let mut texts = Vec::new();
    for (index, (extension, text)) in providers.enumerate() {
        let name = format!("p{index}.{extension}");
        let read = || ProviderFile::read(&sandbox.write(&name, &text).path(&name), &[]);
        let accepted = |result: Result<String, Error>| match result {
            Ok(code) => Some(code),
            Err(Error::Provider { at, .. }) if text.lines().nth(at.line - 1) == Some(&at.text) => {
                None
            }
            Err(error) => panic!("{error}\nhas no line of\n{text}"),
        };
        if let Some(header) = accepted(read().and_then(|file| file.c())) {
            c_files.push(format!("p{index}.c"));
            sandbox.write(&format!("p{index}.c"), c_program(&header));
        }
        if let Some(module) = accepted(read().and_then(|file| file.rust())) {
            modules.push(format!("pub mod p{index};"));
            sandbox.write(&format!("p{index}.rs"), module);
        }
        texts.push(text);
    }
    sandbox.write("all.rs", modules.concat()).build_usdt_sys();
    let files = c_files.join(" ");
    let named = Regex::new(r"\bp(\d+)\.(?:c|rs):").unwrap();
    for command in [
        format!("gcc-12 -w -fsyntax-only {files}"),
        format!("g++-12 -w -fsyntax-only {files}"),
        format!("clang-19 -std=c23 -w -fsyntax-only {files}"),
        "rustc --edition=2024 --crate-type=lib --emit=metadata -Awarnings -L. --extern=usdt_sys all.rs"
            .to_owned(),
    ] {
        let run = sandbox.run(&command);
        let mut faulty = Vec::from_iter(named.captures_iter(&run.stderr).map(|one| one[1].to_owned()));
        faulty.dedup();
        let show = |index: &String| format!("p{index}:\n{}\n", texts[index.parse::<usize>().unwrap()]);
        assert_eq!(run.status, 0, "{}{}", String::from_iter(faulty.iter().map(show)), run.stderr);
    }
    [c_files.len(), modules.len()]
}

#[test]
fn random_providers_compile_as_c_cxx_and_rust_or_are_refused_at_a_line() {
    let seeds = std::env::var("USDT_PROVIDERS").unwrap_or("0..120".to_owned());
    let (first, end) = seeds.split_once("..").unwrap();
    let seeds = first.parse::<u64>().unwrap()..end.parse().unwrap();
    let counts = compile_what_is_generated(seeds.clone().map(|seed| {
        let mut generator = Generator { random: Rng::with_seed(seed), defined: Vec::new() };
        if seed % 3 == 0 { ("toml", generator.toml()) } else { ("d", generator.d()) }
    }));
    assert!(
        counts.iter().all(|count| 4 * count > seeds.clone().count()),
        "only {counts:?} accepted"
    );
}

#[test]
fn what_some_language_dislikes_is_accepted_for_all() {
    let providers = [
        "typedef struct { int class, this, typeof, linux; } new; provider p { probe a(new, new *); };",
        "typedef unsigned long long uint64_t; typedef unsigned long size_t; typedef uint64_t u64;
         provider p { probe a(uint64_t, size_t, u64); };",
        "typedef short u32; struct s { u32 a; uint32_t b; }; provider p { probe a(struct s, u32); };",
        "typedef int string, str; provider p { probe a(string, str); };",
        "struct pair { int x; }; struct s { pair p; }; provider p { probe a(pair, struct s); };",
        "typedef struct { int x; } pair; struct s { pair pair; }; provider p { probe a(struct s); };",
        "typedef void *row[3]; typedef row same; provider p { probe a(same, row two[2]); };",
        "typedef const struct a { int x } a; provider p { probe a(a *); };",
        "typedef int T; typedef int T; enum { size }; enum { value }; provider p { probe a(T); };",
        "struct s { void (*f)(int, u8); }; provider p {\n# if the cache is full\nprobe a(struct s *); };",
    ];
    let counts = compile_what_is_generated(providers.iter().map(|text| ("d", text.to_string())));
    assert_eq!(counts, [providers.len(); 2]);
}

#[test]
fn names_and_macros_from_elsewhere_are_left_to_c() {
    let provider = "#include \"theirs.h\"
        struct PACKED a { COMMON; LINK(a) next; CONST int n; Id id : 3; char name[LENGTH]; };
        struct b { union { int x; long y; }; int : 0; __attribute__((aligned(8))) int z; char rest[]; } PACKED;
        typedef struct a *a; enum e { LIST(ITEM) }; typedef int (*(*table)[2])(const char *, ...);
        struct c { int class; }; provider p { probe a(struct a, a, struct b *, table); };";
    let theirs = "#define PACKED __attribute__((packed))\n#define COMMON int common\n#define CONST const
        #define LINK(t) struct t *\n#define LENGTH 4\n#define LIST(f) f(ONE)\n#define ITEM(x) x\ntypedef int Id;";
    let sandbox = Sandbox::new();
    sandbox.write("p.d", provider).write("theirs.h", theirs);
    let header = sandbox.run("usdt gen p.d --lang c").exits(0).stdout;
    let field =
        "#ifdef __cplusplus\nint n = c().class_;\n#else\nstruct c v = { .class = 1 };\n#endif\n";
    sandbox.write("p.c", c_program(&header) + field);
    for compiler in ["gcc-12", "g++-12"] {
        sandbox.run(&format!("{compiler} -c p.c")).exits(0);
    }
}

#[test]
fn a_typedef_named_like_a_number_of_rust_changes_no_other_field() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "p.d",
        "typedef short u32; struct s { u32 a[2]; uint32_t b; }; provider p { probe a(); };",
    );
    let module = sandbox.run("usdt gen p.d --lang rust").exits(0).stdout;
    sandbox
        .write("p.rs", module + "const _: () = assert!(size_of::<types::s>() == 8);")
        .build_usdt_sys();
    sandbox.run("rustc --edition=2024 --crate-type=lib -L. --extern=usdt_sys p.rs").exits(0);
}

#[test]
fn what_would_not_compile_is_refused_at_its_line() {
    let sandbox = Sandbox::new();
    for (language, line, cause) in [
        ("c", "struct s { int default; };", "`default` is a keyword"),
        ("c", "struct s { int register; };", "`register` is a keyword"),
        ("c", "struct s { char int; };", "`char int` is no type"),
        ("c", "struct s { int a; long a; };", "`a` is here twice"),
        ("c", "struct s { int a long b; };", "expected `;`, found `long`"),
        ("c", "struct s { struct s inner; };", "cannot contain itself"),
        ("c", "struct s { late l; }; typedef int late;", "not defined until line 2"),
        ("c", "struct s { void v; };", "a type that has a size"),
        ("c", "struct s { u8 flag : 9; };", "no bit-field of this width"),
        ("c", "struct s { int a[-1]; };", "cannot be negative"),
        ("c", "struct s { str text; };", "only be a whole argument"),
        ("c", "struct s { int a; }; union s { int a; };", "already a `struct s`"),
        ("c", "typedef int bool;", "a standard type"),
        ("c", "typedef int int64_t;", "a standard type"),
        ("c", "typedef int t; typedef long t;", "already defined"),
        ("c", "typedef int t[3]; typedef struct { int a; } t;", "already defined"),
        ("c", "typedef int t[3]; union t { int a; };", "both a tag and a typedef"),
        ("c", "provider q { probe b(uint8_t int[2]); };", "`int` is a keyword"),
        ("c", "struct s { union { int a; }; int a; };", "`a` is here twice"),
        ("c", "struct s { int a = 1; };", "expected `;`, found `=`"),
        ("c", "typedef int t : 1;", "expected `;`, found `:`"),
        ("c", "typedef unsigned;", "`unsigned` is a keyword"),
        ("c", "typedef int f(void)[2];", "cannot return an array"),
        ("c", "enum e { A = 1 / 0 };", "not an integer constant"),
        ("c", "struct s { char a[1.5]; };", "not an integer constant"),
        ("c", "enum e { true };", "a standard macro"),
        ("c", "provider size { probe max(); };", "`SIZE_MAX` is a standard macro"),
        ("c", "provider usdt { probe is_active(); };", "usdt.h's names"),
        ("c", "struct s {}; provider q { probe b(struct s); };", "no bytes"),
        ("rust", "struct s { int self, self_; };", "would be `self_`"),
        ("rust", "typedef struct s *s;", "would be `s`"),
        ("rust", "provider q { probe b(int, int arg0_); };", "would be `arg0_`"),
    ] {
        sandbox.write("p.d", format!("provider p {{ probe a(); }};\n{line}"));
        sandbox.run(&format!("usdt gen p.d --lang {language}")).exits(2).says(&["p.d:2:", cause]);
    }
    sandbox.write(
        "p.toml",
        "provider = 'p'\n[structs.s]\nok = 'u8'\ndefault = 'i32'\n[probes.a]\nx = 's'",
    );
    sandbox.run("usdt gen p.toml --lang c").exits(2).says(&["p.toml:4:1", "is a keyword"]);
    sandbox.run("usdt gen p.toml --lang rust").exits(0);
}
