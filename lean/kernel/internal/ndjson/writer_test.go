package ndjson

import (
	"bytes"
	"errors"
	"regexp"
	"strings"
	"testing"

	"github.com/mathclaim/mcl/lean/kernel/internal/term"
)

func rewritten(t *testing.T, export string) string {
	t.Helper()
	s, all, err := readAll(strings.NewReader(export))
	if err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	w := NewWriter(&out, s, Meta{Imports: []string{"A.B"}})
	for _, d := range all {
		w.Write(d)
	}
	if err := w.Flush(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestWriterKeepsEveryField(t *testing.T) {
	once := rewritten(t, format31)
	if twice := rewritten(t, once); twice != once || rewritten(t, format30) != once {
		t.Errorf("got\n%s\nand then\n%s", once, twice)
	}
	// Every field of the input that is no index into a table.
	fields := regexp.MustCompile(`"(num[A-Z]\w+|is\w+|cidx|nfields|k|kind|safety|regular|idx|natVal|binderInfo|i)":("\w+"|\w+)`)
	for _, field := range fields.FindAllString(format31, -1) {
		if !strings.Contains(once, field) {
			t.Errorf("%s is lost", field)
		}
	}
}

func TestWriterRepeatsNoEntry(t *testing.T) {
	s := term.NewStore()
	prop := func() term.Expr { return s.Sort(term.Zero) }
	value := s.App(
		s.App(s.Lam(s.Name("x"), prop(), s.BVar(0), term.Default), s.Lam(s.Name("y"), prop(), s.BVar(0), term.Implicit)),
		s.App(s.Let(s.Name("x"), prop(), prop(), s.BVar(0), true), s.Let(s.Name("y"), prop(), prop(), s.BVar(0), false)))
	var out bytes.Buffer
	w := NewWriter(&out, s, Meta{})
	w.Write(&term.Declaration{Constants: []term.Constant{{Kind: term.Opaque, LevelParams: []term.Name{s.Name("u")}, Type: prop(), Value: value}}})
	if err := w.Flush(); err != nil {
		t.Fatal(err)
	}
	for _, entry := range []string{`"sort"`, `"bvar"`, `"lam"`, `"letE"`, `"nondep":false`, `"param"`} {
		if strings.Count(out.String(), entry) != 1 {
			t.Errorf("%s is not there just once:\n%s", entry, &out)
		}
	}
}

func TestWriterBoundsItsDepth(t *testing.T) {
	s := term.NewStore()
	e := s.BVar(0)
	for range maxWriteDepth + 1 {
		e = s.Proj(term.Anonymous, 0, e)
	}
	w := NewWriter(new(bytes.Buffer), s, Meta{})
	w.Write(&term.Declaration{Constants: []term.Constant{{Kind: term.Axiom, Type: e}}})
	if err := w.Flush(); !errors.Is(err, errTooDeep) {
		t.Errorf("got %v", err)
	}
}
