#!/bin/sh
# Serves SmolLM2-1.7B-Instruct on loopback, with an OpenAI-compatible API.
#
# Needs python3, and llama.cpp's llama-server and llama-quantize on the PATH.
# The first run downloads 3.4 GB from huggingface.co and converts it. Arguments
# go to llama-server, as in: eval/serve.sh --threads 4 --port 8090
set -eu

repository=HuggingFaceTB/SmolLM2-1.7B-Instruct
name=SmolLM2-1.7B-Instruct-Q4_0
cache=${REDRAFT_MODEL_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/redraft}
model=$cache/$name.gguf

for program in python3 llama-server llama-quantize; do
	command -v $program >/dev/null || {
		echo "serve.sh: $program is not on the PATH" >&2
		exit 1
	}
done

if [ ! -f "$model" ]; then
	mkdir -p "$cache"
	work=$(mktemp -d "$cache/convert.XXXXXX")
	trap 'rm -rf "$work"' EXIT
	python3 -m venv "$work/venv"
	"$work/venv/bin/pip" install --quiet gguf==0.19.0 huggingface_hub==2.8.0 numpy==2.4.6
	checkpoint=$("$work/venv/bin/python" -c '
import sys, huggingface_hub
print(huggingface_hub.snapshot_download(sys.argv[1], allow_patterns=["*.json", "merges.txt", "model.safetensors"]))
' $repository)
	"$work/venv/bin/python" "$(dirname "$0")/convert.py" "$checkpoint" "$work/f16.gguf"
	llama-quantize "$work/f16.gguf" "$work/q4.gguf" Q4_0 >/dev/null
	mv "$work/q4.gguf" "$model"
	rm -rf "$work"
fi

# Eight slots of 2,048 tokens: a batch of replies costs little more than one.
exec llama-server --model "$model" --alias $name --host 127.0.0.1 --port 8089 \
	--jinja --chat-template-file "$(dirname "$0")/chat.jinja" \
	--parallel 8 --ctx-size 16384 --cache-ram 3072 "$@"
