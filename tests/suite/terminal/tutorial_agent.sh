#!/bin/sh
# Stands in for Claude Code in the tutorial: it does what it is asked, through the room's tools.

tool() {
  answered=$(mktemp -d)/answered
  mkfifo "$answered"
  {
    echo '{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"script","version":"1"}}}'
    echo '{"jsonrpc":"2.0","method":"notifications/initialized"}'
    printf '{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"%s","arguments":%s}}\n' "$1" "$2"
    cat "$answered"
  } | roomwatch mcp | {
    grep -m 1 '"id":2'
    : >"$answered"
  }
}

case $(tool read '{}') in
*"Add hello.txt"*)
  echo "Hello, world" >hello.txt
  git add hello.txt
  git commit -m "Add a greeting"
  tool publish '{"name":"Greeting","commit":"coder"}'
  ;;
*"anything left"*) tool say '{"text":"Nothing is left."}' ;;
esac
