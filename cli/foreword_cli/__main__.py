from foreword_cli.main import main

main(prog_name="foreword")
