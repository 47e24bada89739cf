package shards

import (
	"bytes"
	"crypto/ed25519"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func savedShard(t testing.TB, positions ...int) []byte {
	signer := must(ssh.NewSignerFromKey(ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))))
	shard := &Shard{number: 2, count: 3, folder: t.TempDir(), signer: signer}
	for _, position := range positions {
		must(shard, shard.Add(Item{Position: position, Result: json.RawMessage(`{"verdict":"rejected"}`)}))
	}
	must(shard, shard.Save(Job{Command: Batch, Items: 6}))
	return must(os.ReadFile(must(filepath.Glob(filepath.Join(shard.folder, "*")))[0]))
}

func TestResultsMustBeWholeAndUnaltered(t *testing.T) {
	file := savedShard(t, 1, 4)
	want := must(readResults(file))
	asSaved := append([]byte("\ufeff"), bytes.ReplaceAll(file, []byte("\n"), []byte("\r\n"))...)
	if got := must(readResults(append(asSaved, "\r\n"...))); !reflect.DeepEqual(got, want) {
		t.Errorf("with a BOM and CRLF: %v", got)
	}
	for name, bad := range map[string][]byte{
		"altered": bytes.Replace(file, []byte("rejected"), []byte("accepted"), 1), "cut short": file[:len(file)/2], "empty": nil,
		"short of an answer": savedShard(t, 1), "another's answer": savedShard(t, 1, 5), "one answer twice": savedShard(t, 1, 1),
	} {
		if _, err := readResults(bad); err == nil {
			t.Errorf("%s was accepted", name)
		}
	}
}

func TestSlurmArraysAreNumberedFromOne(t *testing.T) {
	for array, want := range map[[5]string][2]int{
		{"0", "0", "3", "1", "4"}: {1, 4}, {"4", "1", "4", "1", "4"}: {4, 4}, {"8", "4", "12", "4", "3"}: {2, 3},
		{"2", "1", "7", "1", "3"}: {}, {"2"}: {},
	} {
		env := map[string]string{}
		for i, name := range []string{"ID", "MIN", "MAX", "STEP", "COUNT"} {
			env["SLURM_ARRAY_TASK_"+name] = array[i]
		}
		if number, count, err := fromSlurm(func(name string) string { return env[name] }, ""); [2]int{number, count} != want || (err != nil) != (want[0] == 0) {
			t.Errorf("%v: %d/%d, %v", array, number, count, err)
		}
	}
}

func TestResubmittedTasksKeepTheirShares(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "results")
	for _, step := range [][2]string{
		{"1 1 4 1 4", "1/4"}, {"2 2 3 1 2", "2/4"}, {"4 1 4 1 3", "4/4"}, {"3 3 3 1 1", "3/4"}, {"2 1 8 1 8", "2/8"}, {"2 1 2 1 2", "2/8"},
	} {
		values := strings.Fields(step[0])
		number, count, err := fromSlurm(func(name string) string {
			return values[slices.Index([]string{"ID", "MIN", "MAX", "STEP", "COUNT"}, strings.TrimPrefix(name, "SLURM_ARRAY_TASK_"))]
		}, folder)
		if got := fmt.Sprintf("%d/%d", number, count); got != step[1] || err != nil {
			t.Errorf("%s: %s, %v", step[0], got, err)
		}
	}
}

func FuzzResults(f *testing.F) {
	f.Add(savedShard(f, 1, 4))
	f.Fuzz(func(t *testing.T, file []byte) {
		if results, err := readResults(file); err == nil && (results.signer == "" || len(results.items) != 2) {
			t.Errorf("accepted %v", results)
		}
	})
}
