// Package sql turns SQL text into syntax trees.
//
//	text -> lexer (a token at a time) -> parser (recursive descent) -> Statement
//
// The tree is syntax only: names, type names and functions are resolved by the
// binder. Special spellings of functions (EXTRACT, LIKE, AT TIME ZONE) become
// ordinary calls.
//
// No tree is deeper than MaxDepth, so it is safe to walk one recursively.
// Chains of AND, OR and UNION are flat and may have any length. Nothing changes
// a tree once it is parsed, so many queries can bind one at the same time.
package sql
