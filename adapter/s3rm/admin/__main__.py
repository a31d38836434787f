from s3rm.admin.cli import main

main(prog_name="s3rm")
