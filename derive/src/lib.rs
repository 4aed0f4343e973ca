//! `#[derive(Arg)]`. Use it through the feature `derive` of `usdt-sys`, whose hidden items it names.

use std::ffi::CString;

use proc_macro2::{Literal, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Data, DataEnum, DeriveInput, Error, Fields, Generics, Result, Type, parse_quote};

/// Makes a type, and an `Option` of it, an argument for probes.
///
/// - A struct with one field goes as that field. It may also have `PhantomData`.
/// - An enum without fields goes as the name of its variant, in one slot: the address of text that
///   ends in NUL.
#[proc_macro_derive(Arg)]
pub fn derive_arg(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let input = syn::parse_macro_input!(input as DeriveInput);
    implementations(&input).unwrap_or_else(Error::into_compile_error).into()
}

fn implementations(input: &DeriveInput) -> Result<TokenStream> {
    match &input.data {
        Data::Struct(data) => newtype(input, &data.fields),
        Data::Enum(data) => enumeration(input, data),
        Data::Union(_) => Err(Error::new_spanned(
            &input.ident,
            "a union has no one value; pass one of its fields, or `usdt_sys::ByValue`",
        )),
    }
}

fn newtype(input: &DeriveInput, fields: &Fields) -> Result<TokenStream> {
    let mut stored =
        fields.iter().zip(fields.members()).filter(|(field, _)| !is_phantom(&field.ty));
    let (Some((field, member)), None) = (stored.next(), stored.next()) else {
        return Err(Error::new_spanned(
            &input.ident,
            "`Arg` is derived for a struct with one field; pass these fields as separate \
             arguments, or the struct in `usdt_sys::Json` or `usdt_sys::ByValue`",
        ));
    };
    let inner = &field.ty;
    let as_arg = quote_spanned!(inner.span()=> <#inner as ::usdt_sys::Arg>);
    let optional = quote!(::usdt_sys::__private::Optional);
    let (mut arg_generics, mut option_generics) = (input.generics.clone(), input.generics.clone());
    arg_generics.make_where_clause().predicates.push(parse_quote!(#inner: ::usdt_sys::Arg));
    // Without `for`, a field that has no `Option` form would be an error here, and not where such
    // an `Option` is passed.
    option_generics
        .make_where_clause()
        .predicates
        .push(parse_quote!(for<'__any> #inner: #optional));
    Ok(implement(
        input,
        Form {
            generics: &arg_generics,
            primitive: quote!(#as_arg::As<'__arg>),
            conversion: quote!(#as_arg::as_arg(&self.#member)),
        },
        Form {
            generics: &option_generics,
            primitive: quote!(<#inner as #optional>::As<'__arg>),
            conversion: quote!(<#inner as #optional>::as_optional_arg(__value.map(|__value| &__value.#member))),
        },
    ))
}

fn is_phantom(field: &Type) -> bool {
    let Type::Path(named) = field else { return false };
    named.path.segments.last().is_some_and(|last| last.ident == "PhantomData")
}

fn enumeration(input: &DeriveInput, data: &DataEnum) -> Result<TokenStream> {
    if let Some(variant) = data.variants.iter().find(|variant| !variant.fields.is_empty()) {
        return Err(Error::new_spanned(
            &variant.fields,
            "`Arg` is derived for an enum without fields, as these would be lost; format it with \
             `?` in `probe_lazy!`, or pass it in `usdt_sys::Json`",
        ));
    }
    let variant_name = quote!(::usdt_sys::__private::Variant);
    let arms = data.variants.iter().map(|variant| {
        // With the user's span, a deprecated variant would draw a warning here.
        let mut ident = variant.ident.clone();
        ident.set_span(Span::call_site());
        let name = CString::new(ident.unraw().to_string()).expect("no identifier has a NUL");
        let name = Literal::c_string(&name);
        quote!(Self::#ident { .. } => #variant_name::named(#name),)
    });
    Ok(implement(
        input,
        Form {
            generics: &input.generics,
            primitive: quote!(&'static #variant_name),
            conversion: quote!(match *self { #(#arms)* }),
        },
        Form {
            generics: &input.generics,
            primitive: quote!(::core::option::Option<&'static #variant_name>),
            conversion: quote!(__value.map(<Self as ::usdt_sys::Arg>::as_arg)),
        },
    ))
}

/// How a type, or an `Option` of it, reaches the tracer.
struct Form<'a> {
    generics: &'a Generics,
    primitive: TokenStream,
    conversion: TokenStream,
}

fn implement(input: &DeriveInput, alone: Form<'_>, in_option: Form<'_>) -> TokenStream {
    let one = |form: Form<'_>, name: TokenStream, function: TokenStream| {
        let (parameters, arguments, bounds) = form.generics.split_for_impl();
        let (ident, Form { primitive, conversion, .. }) = (&input.ident, &form);
        quote! {
            #[automatically_derived]
            impl #parameters #name for #ident #arguments #bounds {
                type As<'__arg> = #primitive where Self: '__arg;

                #[inline]
                fn #function -> <Self as #name>::As<'_> {
                    #conversion
                }
            }
        }
    };
    let alone = one(alone, quote!(::usdt_sys::Arg), quote!(as_arg(&self)));
    let in_option = one(
        in_option,
        quote!(::usdt_sys::__private::Optional),
        quote!(as_optional_arg(__value: ::core::option::Option<&Self>)),
    );
    quote!(#alone #in_option)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_type_that_would_lose_a_part_is_refused_with_a_remedy() {
        for (item, remedy) in [
            ("struct Point(i32, i32);", "separate arguments"),
            ("struct Unit;", "one field"),
            ("enum Reply { Empty, Status(u16) }", "format it with `?`"),
            ("union Bits { whole: u32 }", "one of its fields"),
        ] {
            let error = implementations(&syn::parse_str(item).unwrap()).unwrap_err().to_string();
            assert!(error.contains(remedy), "{item}: {error}");
        }
    }
}
