//! The choices in which the dialects differ. Each dialect has one table of them.

pub struct Rules {
    // Declarations.
    /// A name can be used above its declaration.
    pub declares_in_any_order: bool,
    /// A function hides none of its name, in outer scopes or built in.
    pub overloads_across_scopes: bool,
    /// The body of a function is a scope inside that of its parameters.
    pub locals_hide_parameters: bool,
    /// The body of a loop is a scope inside that of its first clause.
    pub locals_hide_loop_variables: bool,
    /// A name that means nothing else finds the variable of a `for` loop that has ended.
    pub loop_variables_linger: bool,
    /// `auto` takes the type of a value.
    pub has_auto: bool,
    /// A global is a uniform unless it is `static`, and a function may declare globals.
    pub has_statics: bool,
    /// A constant local without an initialiser is an error.
    pub constants_need_values: bool,
    /// An array may have no elements.
    pub allows_empty_arrays: bool,
    /// An array parameter without a length takes that of each argument.
    pub sizes_parameters_by_argument: bool,

    // Structs, enums and generics.
    /// Structs have methods and operators, and there is `this`.
    pub has_methods: bool,
    /// A method cannot change its object unless it is `[mutating]`.
    pub methods_are_const: bool,
    /// A struct may have constructors, and its members initialisers.
    pub has_constructors: bool,
    /// Types conform to interfaces and gain members from extensions.
    pub has_interfaces: bool,
    /// A generic means what its constraints allow, rather than being a template.
    pub constrains_generics: bool,
    /// Every enum keeps its cases to itself, converts to a number, and is closed under bit operators.
    pub enums_are_scoped_numbers: bool,
    /// The name of the method behind `a[i]`.
    pub subscript: &'static str,

    // Literals.
    /// A literal without a suffix keeps 64 bits until its use gives it a type.
    pub untyped_literals: bool,
    /// An integer that is too large for `int` takes a type that it fits.
    pub widens_literals: bool,
    /// A `float` literal that becomes a `double` keeps all its digits.
    pub literals_keep_digits: bool,
    /// `-2147483648` is an `int` although its magnitude is not.
    pub negates_least_integer: bool,

    // Operators and conversions.
    /// A `bool` is a number, and any number is a condition or an index.
    pub loose_scalars: bool,
    /// Every operator works on each component, `*`, `==` and `?:` too.
    pub operators_by_component: bool,
    /// `%` takes floats.
    pub float_remainder: bool,
    /// `%` on integers has the sign of the divisor at run time.
    pub remainder_follows_divisor: bool,
    /// `~true` is `false`.
    pub complement_of_bool_is_not: bool,
    /// `a op= b` converts `b` to the scalar of `a` first, so `i *= 0.5` gives zero.
    pub compound_converts_first: bool,
    /// Operators may be overloaded on built-in types, and the prelude overloads some.
    pub overloads_any_operator: bool,
    /// As in C++, an unused `int` marks the postfix form of an operator.
    pub marks_postfix_operators: bool,
    /// An `out` argument may have another number of components than its parameter.
    pub out_arguments_reshape: bool,
    /// A vector can be constructed from the scalars of structs and arrays.
    pub flattens_arguments: bool,
    /// A constructor may use only a part of its last argument.
    pub drops_last_components: bool,

    // Built-ins and resources.
    /// The letters that name the components of a vector.
    pub swizzle_sets: &'static [&'static str],
    /// `m._m00_m11` names elements of a matrix.
    pub swizzles_matrices: bool,
    /// The member that counts the elements of an array.
    pub length_member: Option<&'static str>,
    /// The method that does.
    pub length_method: &'static str,
    /// `sizeof` gives an `int`.
    pub signed_sizes: bool,
    /// `sizeof` counts the padding at the end, and four bytes for a `bool`.
    pub padded_sizes: bool,
    /// A resource can be assigned, and a buffer stands for its contents.
    pub resources_are_values: bool,
    /// A resource converts to one with less access, and a sampler to the other kind.
    pub resources_drop_qualifiers: bool,
    /// A built-in function takes the lowest scalar that all its arguments convert to.
    pub widens_built_in_arguments: bool,
    /// `transpose` takes matrices of integers and `bool`s too.
    pub transposes_any_matrix: bool,
    /// `sin` and the like are declared for `double`, though no target has them.
    pub declares_double_transcendentals: bool,
}
