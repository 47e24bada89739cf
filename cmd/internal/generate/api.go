package main

import (
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
)

// listAPI lists what the public packages export, as the compiler sees it.
func listAPI(root string) (listing, error) {
	compiled, err := compilePublic(root)
	if err != nil {
		return nil, err
	}
	packages := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(compiled[path]) })
	lines := listing{}
	for path := range compiled {
		pkg, err := packages.Import(path)
		if err != nil {
			return nil, err
		}
		for _, name := range pkg.Scope().Names() {
			if token.IsExported(name) {
				lines.addDeclaration(pkg.Name()+"."+name, pkg.Scope().Lookup(name))
			}
		}
	}
	return lines, nil
}

// compilePublic returns the file of each public package's export data.
func compilePublic(root string) (map[string]string, error) {
	entries, err := os.ReadDir(root)
	if err != nil {
		return nil, err
	}
	command := exec.Command("go", "list", "-export", "-f", "{{.ImportPath}} {{.Export}}", "./lean/kernel")
	command.Dir, command.Stderr = root, os.Stderr
	for _, entry := range entries {
		if sources, _ := filepath.Glob(filepath.Join(root, entry.Name(), "*.go")); len(sources) > 0 && entry.Name() != "fixtures" {
			command.Args = append(command.Args, "./"+entry.Name())
		}
	}
	output, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("go list: %w", err)
	}
	compiled := map[string]string{}
	for line := range strings.Lines(string(output)) {
		path, file, _ := strings.Cut(strings.TrimSpace(line), " ")
		compiled[path] = file
	}
	return compiled, nil
}

func (l listing) addDeclaration(name string, declared types.Object) {
	switch declared := declared.(type) {
	case *types.Const:
		// Callers rely on an enum's or an error code's value. Limits and defaults may move.
		if _, enum := declared.Type().(*types.Named); enum || strings.HasPrefix(declared.Name(), "Code") {
			l.add("%s const %s = %s", name, spell(declared.Type()), declared.Val().ExactString())
		} else {
			l.add("%s const %s", name, spell(declared.Type()))
		}
	case *types.Var:
		l.add("%s var %s", name, spell(declared.Type()))
	case *types.Func:
		l.add("%s %s", name, spell(declared.Type()))
	case *types.TypeName:
		if named, ok := declared.Type().(*types.Named); ok {
			l.addType(name, named)
		} else {
			l.add("%s type = %s", name, spell(types.Unalias(declared.Type())))
		}
	}
}

func (l listing) addType(name string, named *types.Named) {
	parameters := spellTypeParameters(named.TypeParams())
	switch underlying := named.Underlying().(type) {
	case *types.Interface:
		// One line holds every method's name, since a new one breaks whoever implements it.
		var names []string
		for method := range underlying.Methods() {
			names = append(names, method.Name())
			l.add("%s.%s method %s", name, method.Name(), spell(method.Type()))
		}
		l.add("%s type%s interface{%s}", name, parameters, strings.Join(names, ", "))
		return
	case *types.Struct:
		l.add("%s type%s struct", name, parameters)
		for i := range underlying.NumFields() {
			if field := underlying.Field(i); field.Exported() {
				l.add("%s.%s field %s%s", name, field.Name(), spell(field.Type()), wireName(underlying.Tag(i)))
			}
		}
	default:
		l.add("%s type%s %s", name, parameters, spell(underlying))
	}
	onValues := types.NewMethodSet(named)
	for selection := range types.NewMethodSet(types.NewPointer(named)).Methods() {
		method, receiver := selection.Obj(), "method"
		if onValues.Lookup(method.Pkg(), method.Name()) == nil {
			receiver = "*method"
		}
		if method.Exported() {
			l.add("%s.%s %s %s", name, method.Name(), receiver, spell(method.Type()))
		}
	}
}

// wireName keeps a field's JSON tag, which also decides a body's bytes.
func wireName(tag string) string {
	if name, ok := reflect.StructTag(tag).Lookup("json"); ok {
		return " json:" + name
	}
	return ""
}

// spell leaves out the names of a function's parameters, which no caller relies on.
func spell(t types.Type) string {
	signature, ok := t.(*types.Signature)
	if !ok {
		return types.TypeString(t, (*types.Package).Name)
	}
	parameters := spellEach(signature.Params())
	if last := len(parameters) - 1; signature.Variadic() {
		parameters[last] = "..." + strings.TrimPrefix(parameters[last], "[]")
	}
	text := fmt.Sprintf("func%s(%s)", spellTypeParameters(signature.TypeParams()), strings.Join(parameters, ", "))
	if results := spellEach(signature.Results()); len(results) > 0 {
		text += " (" + strings.Join(results, ", ") + ")"
	}
	return text
}

func spellEach(tuple *types.Tuple) (spelled []string) {
	for variable := range tuple.Variables() {
		spelled = append(spelled, spell(variable.Type()))
	}
	return spelled
}

func spellTypeParameters(list *types.TypeParamList) string {
	var spelled []string
	for parameter := range list.TypeParams() {
		spelled = append(spelled, spell(parameter)+" "+spell(parameter.Constraint()))
	}
	if spelled == nil {
		return ""
	}
	return "[" + strings.Join(spelled, ", ") + "]"
}
