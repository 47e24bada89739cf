// Package shards divides a long run among machines, and merges their signed results.
package shards

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/hiddeco/sshsig"
	"golang.org/x/crypto/ssh"

	"github.com/mathclaim/mcl/cmd/internal/sshkey"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/workspace"
	"github.com/mathclaim/mcl/object"
)

const (
	namespace = "mcl-shard"
	extension = ".shard.jsonl"
	maxShards = 100_000
)

// A Choice picks one share of a run. The zero Choice is the whole of it.
type Choice struct {
	Shard   string
	Results work.Path
	Key     work.Path
}

// Given reports whether it is anything but the whole.
func (f Choice) Given() bool { return f != Choice{} }

// A Command is what was sharded.
type Command string

// The commands.
const (
	Replay Command = "fsck --replay"
	Batch  Command = "check --batch"
)

// A Job is what all shards of one run have in common.
type Job struct {
	Command Command `json:"command"`
	// Subject names the input by its content.
	Subject string         `json:"subject"`
	Axioms  []object.Axiom `json:"axioms"`
	Items   int            `json:"items"`
}

// An Item is one answer.
type Item struct {
	// Position counts from 0 over the whole job.
	Position int `json:"position"`
	// Exit is what this answer alone makes the exit code.
	Exit   int             `json:"exit"`
	Text   string          `json:"text,omitempty"`
	Result json.RawMessage `json:"result"`
}

// A file of results is a header, its items and a seal, one on each line.
type (
	header struct {
		Job
		Shard  int `json:"shard"`
		Shards int `json:"shards"`
	}
	seal struct {
		Signature string `json:"signature"`
	}
)

// A Shard is one share of a run. The nil Shard is the whole run.
type Shard struct {
	number, count int
	folder        string
	signer        ssh.Signer
	items         bytes.Buffer
}

// Start reads the choice and the key, before any long work. It returns nil for the whole run.
func (f Choice) Start(getenv func(string) string, stdin io.Reader) (*Shard, error) {
	if !f.Given() {
		return nil, nil
	}
	shard := &Shard{number: 1, count: 1, folder: string(f.Results)}
	var err error
	if f.Shard != "" {
		shard.number, shard.count, err = parse(f.Shard)
	} else if getenv("SLURM_ARRAY_TASK_ID") != "" {
		shard.number, shard.count, err = fromSlurm(getenv, shard.folder)
	}
	if err != nil {
		return nil, err
	}
	key := cmp.Or(string(f.Key), getenv("MCL_KEY"))
	switch {
	case f.Results == "" && f.Key == "":
		return shard, nil
	case f.Results == "" || key == "":
		return nil, work.Usagef("signed results need both --results and --key")
	}
	if shard.signer, err = sshkey.Load(key, stdin); err != nil {
		return nil, err
	}
	return shard, os.MkdirAll(shard.folder, 0o777)
}

func parse(text string) (number, count int, err error) {
	before, after, _ := strings.Cut(text, "/")
	number, errNumber := strconv.Atoi(strings.TrimSpace(before))
	count, errCount := strconv.Atoi(strings.TrimSpace(after))
	if errNumber != nil || errCount != nil || number < 1 || number > count || count > maxShards {
		return 0, 0, object.Invalidf("%q is not a shard", text).WithRemedy("write it as i/n, with i from 1 to n and n at most %d", maxShards)
	}
	return number, count, nil
}

func (s *Shard) String() string { return fmt.Sprintf("%d/%d", s.number, s.count) }

// Has reports whether the item at that position falls to this shard.
func (s *Shard) Has(position int) bool { return s == nil || position%s.count == s.number-1 }

// Share returns how many of so many items fall to this shard.
func (s *Shard) Share(items int) int {
	if s == nil {
		return items
	}
	return (items + s.count - s.number) / s.count
}

// Add keeps an answer for [Shard.Save]. It is not for concurrent use.
func (s *Shard) Add(item Item) error {
	if s == nil || s.signer == nil {
		return nil
	}
	return appendLine(&s.items, item)
}

func appendLine(to *bytes.Buffer, value any) error {
	line, err := work.MarshalJSON(value)
	to.Write(append(line, '\n'))
	return err
}

func (j Job) id() string {
	encoded, _ := json.Marshal(j) // strings and numbers always encode
	return fmt.Sprintf("%.6x", sha256.Sum256(encoded))
}

// Save signs the answers and writes them, whole or not at all, if --results asked for that.
func (s *Shard) Save(job Job) error {
	if s == nil || s.signer == nil {
		return nil
	}
	var file bytes.Buffer
	if err := appendLine(&file, header{job, s.number, s.count}); err != nil {
		return err
	}
	file.Write(s.items.Bytes())
	signature, err := sshsig.Sign(bytes.NewReader(file.Bytes()), s.signer, sshsig.HashSHA512, namespace)
	if err != nil {
		return err
	}
	if err := appendLine(&file, seal{string(sshsig.Armor(signature))}); err != nil {
		return err
	}
	name := fmt.Sprintf("%s-%d-of-%d%s", job.id(), s.number, s.count, extension)
	return workspace.WriteFile(filepath.Join(s.folder, name), file.Bytes(), 0o666)
}
