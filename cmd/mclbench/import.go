package main

import (
	"bufio"
	"cmp"
	"fmt"
	"os"
)

func init() { benchmarks["import"] = benchImport }

// benchImport imports a table of claims with Lean statements, and one ten times its size.
func benchImport(b *bench) error {
	large := max(b.size(100_000), 10)
	var first [2]cost
	for i, claims := range []int{large / 10, large} {
		store, table := fmt.Sprint("import-", i), b.path(fmt.Sprint("claims-", i, ".csv"))
		if _, err := b.run("mcl", "init", store); err != nil {
			return err
		}
		if err := writeImportTable(table, claims, 0); err != nil {
			return err
		}
		var err error
		if first[i], err = b.run("mcl", "-C", store, "import", "claims", table, "--campaign", "all"); err != nil {
			return err
		}
		again, err := b.run("mcl", "-C", store, "import", "claims", table, "--campaign", "all")
		if err != nil {
			return err
		}
		note(fmt.Sprintf("import %d claims with statements", claims), "%s, and %s to find them unchanged", round(first[i].wall), round(again.wall))
	}
	atMost("import ten times the claims", first[1].wall, first[0].wall, 12)
	within(fmt.Sprintf("memory to import %d claims", large), first[1].peak, 1<<30)
	return nil
}

// writeImportTable has some of the claims use the first.
func writeImportTable(path string, claims, users int) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(file)
	_, _ = fmt.Fprintln(out, "name,text,lean,license,tags,depends_on") // Flush reports any error
	for i := range claims {
		used := ""
		if i > 0 && i <= users {
			used = "residue-0"
		}
		_, _ = fmt.Fprintf(out, "residue-%d,\"For every natural number n, adding a multiple of %d leaves the remainder of n + %[1]d unchanged.\","+
			"theorem residue_%[1]d (n k : Nat) : (n + %[1]d + %[2]d * k) %% %[2]d = (n + %[1]d) %% %[2]d := by sorry,CC0-1.0,arithmetic,%[3]s\n", i, i%997+2, used)
	}
	return cmp.Or(out.Flush(), file.Close())
}
