//! Calls that stand for something the target has and naga's IR lacks, such as HLSL's `select`.
//! naga writes each as a call to an empty function, and the text is put right afterwards.

use crate::text::{Listing, scan};
use naga::{Expression, Handle, Statement, Type};
use shaderlens_ir::passes::{Builder, Value};

pub struct StandIns {
    /// Starts each function's name, and no name of the user's.
    pub prefix: String,
    /// The text for each, with `$0` for its first argument and so on.
    templates: Vec<String>,
}

impl StandIns {
    pub fn new(unique: &str) -> Self {
        Self { prefix: format!("{unique}StandIn"), templates: Vec::new() }
    }

    /// The value of `template`, which has no effects.
    pub fn value(
        &mut self,
        builder: &mut Builder,
        template: &str,
        arguments: Vec<Value>,
        ty: Handle<Type>,
    ) -> Value {
        let function = self.declare(builder, template, &arguments, Some(ty));
        builder.call(function, arguments)
    }

    pub fn statement(&mut self, builder: &mut Builder, template: &str, arguments: Vec<Value>) {
        let function = self.declare(builder, template, &arguments, None);
        builder.push(Statement::Call { function, arguments, result: None });
    }

    /// A call to the target's `printf`.
    pub fn print(
        &mut self,
        builder: &mut Builder,
        name: &str,
        format: &str,
        arguments: Vec<Value>,
    ) {
        let format = format
            .replace('\\', "\\\\")
            .replace('"', "\\\"")
            .replace('\n', "\\n")
            .replace('\r', "\\r");
        let list: String = (0..arguments.len()).map(|index| format!(", ${index}")).collect();
        self.statement(builder, &format!("{name}(\"{format}\"{list})"), arguments);
    }

    fn declare(
        &mut self,
        builder: &mut Builder,
        template: &str,
        arguments: &[Value],
        result: Option<Handle<Type>>,
    ) -> Handle<naga::Function> {
        let name = format!("{}{}x", self.prefix, self.templates.len());
        self.templates.push(template.to_owned());
        let parameters: Vec<_> =
            arguments.iter().map(|&it| ("unused", builder.type_handle(it))).collect();
        Builder::helper(builder.module, &name, &parameters, |builder, _| {
            result.map(|ty| builder.add(Expression::ZeroValue(ty)))
        })
    }

    pub fn is_empty(&self) -> bool {
        self.templates.is_empty()
    }

    /// Replaces the calls. The functions are then unused.
    pub fn expand(&self, listing: &mut Listing) {
        if self.is_empty() {
            return;
        }
        for line in listing
            .lines
            .iter_mut()
            .filter(|line| line.depth > 0 && line.text.contains(&self.prefix))
        {
            line.text = scan::replace_calls(&line.text, &mut |name, arguments| {
                let number: usize =
                    name.strip_prefix(&self.prefix)?.strip_suffix('x')?.parse().ok()?;
                let template = self.templates.get(number)?;
                Some(scan::replace_words(template, &mut |word| {
                    arguments.get(word.strip_prefix('$')?.parse::<usize>().ok()?).cloned()
                }))
            });
        }
    }
}
