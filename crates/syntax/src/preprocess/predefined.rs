//! The macros that exist before the first line.

use super::Preprocessor;
use super::expand::{Computed, Macro};
use crate::GLSL_EXTENSIONS;
use crate::ast::Profile;
use crate::lex::lex;
use crate::token::{Kind, Token};
use shaderlens_model::{Diagnostic, Language, Span, Stage};

const HLSL: &[(&str, &str)] = &[
    ("__HLSL_VERSION", "2021"),
    ("__HLSL_ENABLE_16_BIT", "1"),
    ("__SHADER_TARGET_MAJOR", "6"),
    ("__SHADER_TARGET_MINOR", "6"),
    ("__SHADER_STAGE_PIXEL", "0"),
    ("__SHADER_STAGE_VERTEX", "1"),
    ("__SHADER_STAGE_GEOMETRY", "2"),
    ("__SHADER_STAGE_HULL", "3"),
    ("__SHADER_STAGE_DOMAIN", "4"),
    ("__SHADER_STAGE_COMPUTE", "5"),
    ("__SHADER_STAGE_LIBRARY", "6"),
];

impl Preprocessor<'_> {
    pub(super) fn predefine(&mut self) {
        for (name, computed) in [
            ("__LINE__", Computed::Line),
            ("__FILE__", Computed::File),
            ("__COUNTER__", Computed::Counter),
        ] {
            let symbol = self.out.symbols.intern(name);
            self.set_macro(symbol, Some(Macro { computed: Some(computed), ..Macro::default() }));
        }
        let (glsl_stage, hlsl_stage) = match self.options.stage {
            Some(Stage::Fragment) => (Some("GL_FRAGMENT_SHADER"), "0"),
            Some(Stage::Vertex) => (Some("GL_VERTEX_SHADER"), "1"),
            Some(Stage::Compute) => (Some("GL_COMPUTE_SHADER"), "5"),
            None => (None, "6"),
        };
        match self.options.language {
            Language::Glsl => {
                for name in GLSL_EXTENSIONS.iter().chain(&glsl_stage) {
                    self.define_number(name, "1");
                }
                self.define_number("VULKAN", "100");
                self.define_number("__VERSION__", "450");
            }
            Language::Slang => {
                self.define_number("__SLANG__", "1");
                self.define_number("__SLANG_COMPILER__", "1");
            }
            Language::Hlsl | Language::Wgsl => {
                for (name, value) in HLSL {
                    self.define_number(name, value);
                }
                self.define_number("__SHADER_TARGET_STAGE", hlsl_stage);
            }
        }
        for (name, replacement) in self.options.defines {
            self.define_option(name, replacement);
        }
    }

    pub(super) fn define_version(&mut self, number: u32, profile: Profile) {
        self.define_number("__VERSION__", &number.to_string());
        let names: &[&str] = match profile {
            Profile::Es => &["GL_ES", "GL_es_profile"],
            Profile::Core => &["GL_core_profile"],
            Profile::Compatibility => &["GL_core_profile", "GL_compatibility_profile"],
        };
        for name in names.iter().chain(&["GL_FRAGMENT_PRECISION_HIGH"]) {
            self.define_number(name, "1");
        }
    }

    fn define_number(&mut self, name: &str, value: &str) {
        let value = Token::new(Kind::Number, self.out.symbols.intern(value), Span::default());
        let symbol = self.out.symbols.intern(name);
        self.set_macro(symbol, Some(Macro { body: vec![value], ..Macro::default() }));
    }

    fn define_option(&mut self, name: &str, replacement: &str) {
        let text = format!("{name} {replacement}");
        let mut tokens = lex(&text, 0, &mut self.out.symbols, &mut Vec::new()).tokens;
        tokens.pop();
        match self.read_macro(&tokens, Span::default()) {
            Ok((symbol, read)) => self.set_macro(symbol, Some(Macro { span: None, ..read })),
            Err((message, _)) => {
                let message = format!("in the definition of `{name}`: {message}");
                self.out.report.push(Diagnostic::error(message, None));
            }
        }
    }
}
