// Times Porcupine on a folder of reference histories with verdicts.tsv, and prints the median of five rounds
// in milliseconds. Parsing is not timed.
package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"hash/maphash"
	"log"
	"math"
	"os"
	"path/filepath"
	"sort"
	"strings"
	"time"

	"github.com/anishathalye/porcupine"
)

type line struct {
	Process int
	Type    string
	F       string
	Key     string
	Value   any
}

// A register's state is a string: "" for null, and otherwise "=" before the value.
type call struct {
	f, key, value, expected string
	unknown                 bool
}

func spell(value any) string {
	if value == nil {
		return ""
	}
	return fmt.Sprint("=", value)
}

func step(state, input, _ any) (bool, any) {
	c := input.(*call)
	switch c.f {
	case "read":
		return state == c.value, state
	case "cas":
		if state == c.expected {
			return true, c.value
		}
		return c.unknown, state
	case "append":
		if state != "" {
			return true, state.(string) + c.value[1:]
		}
	}
	return true, c.value
}

func byKey(history []porcupine.Operation) [][]porcupine.Operation {
	var parts [][]porcupine.Operation
	index := map[string]int{}
	for _, operation := range history {
		key := operation.Input.(*call).key
		if _, known := index[key]; !known {
			index[key] = len(parts)
			parts = append(parts, nil)
		}
		parts[index[key]] = append(parts[index[key]], operation)
	}
	return parts
}

var seed = maphash.MakeSeed()

var register = porcupine.Model{
	Partition: byKey,
	Init:      func() any { return "" },
	Step:      step,
	Hash:      func(state any) uint64 { return maphash.String(seed, state.(string)) },
}

func mustRead(path string) []byte {
	content, err := os.ReadFile(path)
	if err != nil {
		log.Fatal(err)
	}
	return content
}

// Every operation of the file must have a completion.
func readHistory(path string) []porcupine.Operation {
	var history []porcupine.Operation
	invoked := map[int]int64{}
	decoder := json.NewDecoder(bytes.NewReader(mustRead(path)))
	for position := int64(0); decoder.More(); position++ {
		var l line
		if err := decoder.Decode(&l); err != nil {
			log.Fatalf("%s: %v", path, err)
		}
		if l.Type == "invoke" {
			invoked[l.Process] = position
		} else if l.Type == "ok" || (l.Type == "info" && l.F != "read") {
			c := &call{f: l.F, key: l.Key, value: spell(l.Value), unknown: l.Type == "info"}
			if pair, isPair := l.Value.([]any); isPair && l.F == "cas" {
				c.expected, c.value = spell(pair[0]), spell(pair[1])
			}
			operation := porcupine.Operation{Input: c, Call: invoked[l.Process], Return: position}
			if c.unknown {
				operation.Return = math.MaxInt64
			}
			history = append(history, operation)
		}
	}
	return history
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: porcupinebench FOLDER")
	}
	rounds := make([]float64, 5)
	words := strings.Fields(string(mustRead(filepath.Join(os.Args[1], "verdicts.tsv"))))
	for ; len(words) >= 2; words = words[2:] {
		history := readHistory(filepath.Join(os.Args[1], words[0]))
		for round := range rounds {
			began := time.Now()
			holds := porcupine.CheckOperations(register, history)
			rounds[round] += time.Since(began).Seconds() * 1000
			if holds != (words[1] == "pass") {
				log.Fatalf("%s: Porcupine's verdict is not %s", words[0], words[1])
			}
		}
	}
	sort.Float64s(rounds)
	fmt.Printf("%.2f\n", rounds[len(rounds)/2])
}
