package shards

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/mathclaim/mcl/cmd/internal/workspace"
	"github.com/mathclaim/mcl/object"
)

// arrayFile, among the results, remembers the array that was first submitted.
// Some of its tasks that are submitted again would otherwise divide the whole run among themselves.
const arrayFile = "slurm-array.json"

type array struct {
	First int `json:"first"`
	Last  int `json:"last"`
	Step  int `json:"step"`
}

func (a array) has(task int) bool {
	return a.Step > 0 && task >= a.First && task <= a.Last && (task-a.First)%a.Step == 0
}

func (a array) shard(task int) (number, count int, err error) {
	return parse(fmt.Sprintf("%d/%d", (task-a.First)/a.Step+1, (a.Last-a.First)/a.Step+1))
}

// fromSlurm numbers a task within its array. The folder of results may be "".
func fromSlurm(getenv func(string) string, folder string) (number, count int, err error) {
	read := func(name string) int {
		value, failure := strconv.Atoi(getenv("SLURM_ARRAY_TASK_" + name))
		err = cmp.Or(err, failure)
		return value
	}
	task, now, tasks := read("ID"), array{read("MIN"), read("MAX"), read("STEP")}, read("COUNT")
	var first array
	path := filepath.Join(folder, arrayFile)
	if text, _ := os.ReadFile(path); folder != "" && json.Unmarshal(text, &first) == nil && first.has(now.First) && first.has(now.Last) && first.has(task) {
		return first.shard(task)
	}
	if err != nil || !now.has(task) || now.First+(tasks-1)*now.Step != now.Last {
		return 0, 0, object.Invalidf("this Slurm array is not one even range, so its tasks cannot be numbered").
			WithRemedy("pass --shard $SLURM_ARRAY_TASK_ID/n")
	}
	if text, _ := json.Marshal(now); folder != "" {
		if err := cmp.Or(os.MkdirAll(folder, 0o777), workspace.WriteFile(path, text, 0o644)); err != nil {
			return 0, 0, err
		}
	}
	return now.shard(task)
}
