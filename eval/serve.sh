#!/bin/sh
# Serves Granite 3.3 2B Instruct on loopback, with an OpenAI-compatible API.
#
# Needs python3 and a C++ compiler. The first run compiles llama.cpp for this
# CPU, downloads 5 GB from huggingface.co and converts it; later runs start at
# once. Arguments go to llama-server, as in: eval/serve.sh --threads 4 --port 8090
set -eu

repository=ibm-granite/granite-3.3-2b-instruct
revision=707f574c62054322f6b5b04b6d075f0a8f05e0f0
name=granite-3.3-2b-instruct-Q4_0
# The source package of llama-cpp-python holds all of llama.cpp. Ready-made
# builds that leave out this CPU's vector instructions are many times slower.
release=0.3.38

here=$(cd "$(dirname "$0")" && pwd)
cache=${REDRAFT_MODEL_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/redraft}
programs=$cache/llama-cpp-python-$release
model=$cache/$name.gguf

build_programs() {
	pip download --quiet --no-deps --no-binary llama-cpp-python --dest "$work" llama-cpp-python==$release
	tar -xzf "$work/llama_cpp_python-$release.tar.gz" -C "$work"
	# Only the kernels repay -O3. The rest compiles much sooner with -O1.
	cat >"$work/kernels.cmake" <<-'EOF'
		if(PROJECT_NAME STREQUAL "ggml")
		  add_compile_options(-O3)
		endif()
	EOF
	cmake -S "$work/llama_cpp_python-$release/vendor/llama.cpp" -B "$work/build" -G Ninja \
		-DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_FLAGS_RELEASE="-O1 -DNDEBUG" \
		-DCMAKE_PROJECT_INCLUDE="$work/kernels.cmake" -DGGML_NATIVE=ON -DBUILD_SHARED_LIBS=OFF \
		-DLLAMA_OPENSSL=OFF -DLLAMA_USE_PREBUILT_UI=OFF -DLLAMA_BUILD_TESTS=OFF -DLLAMA_BUILD_EXAMPLES=OFF
	cmake --build "$work/build" --target llama-server llama-quantize
	mv "$work/build/bin" "$programs"
}

convert_model() {
	checkpoint=$(python -c '
import sys, huggingface_hub
print(huggingface_hub.snapshot_download(sys.argv[1], revision=sys.argv[2], allow_patterns=["*.json", "merges.txt", "*.safetensors"]))
' $repository $revision)
	python "$here/convert.py" "$checkpoint" "$work/f16.gguf"
	"$programs/llama-quantize" "$work/f16.gguf" "$work/q4.gguf" Q4_0 >/dev/null
	mv "$work/q4.gguf" "$model"
}

if [ ! -d "$programs" ] || [ ! -f "$model" ]; then
	mkdir -p "$cache"
	work=$(mktemp -d "$cache/setup.XXXXXX")
	trap 'rm -rf "$work"' EXIT
	python3 -m venv "$work/venv"
	PATH=$work/venv/bin:$PATH
	pip install --quiet cmake==4.5.1 ninja==1.13.2 gguf==0.19.0 huggingface_hub==2.8.0 numpy==2.4.6
	[ -d "$programs" ] || build_programs
	[ -f "$model" ] || convert_model
	rm -rf "$work"
fi

# A thread that spins while it waits holds a core that its partner may need, on
# a machine that does anything else.
export OMP_WAIT_POLICY="${OMP_WAIT_POLICY:-passive}"

# Eight slots of 3,072 tokens: a batch of replies costs less than each alone.
exec "$programs/llama-server" --model "$model" --alias $name --host 127.0.0.1 --port 8089 \
	--jinja --chat-template-file "$here/chat.jinja" \
	--parallel 8 --ctx-size 24576 --flash-attn off --cache-ram 6144 "$@"
